/* A cell held whole, and repeated into a block; or the members of a family, blended into a graded one. */
#ifndef STARCELL_GEOMETRY_BLOCK_H
#define STARCELL_GEOMETRY_BLOCK_H

#include "base/grid.h"
#include "geometry/grading.h"

#include <stdbool.h>

struct block {
    struct grid cell; /* for a 2D mesh, length[2] is the thickness */
    int repeat[3];
    double *values;        /* of one cell, in C order */
    bool has_margins;      /* the values are positive in the solid alone; otherwise they are densities */
    unsigned char *phases; /* NULL, or for each value its voxel's phase */
    /* NULL, or `values` holds the margins of each of its members, one after another. */
    const struct grading *grading;
    /* NULL, or the cell is one of a graded block, and these are its values on rimmed_grid. */
    double *rimmed;
};

/* The cell's voxels, and one more at each end of each axis. */
static inline struct grid rimmed_grid(const struct grid *cell)
{
    struct grid grid = *cell;
    for (int axis = 0; axis < grid.dim; axis++)
        grid.n[axis] += 2;
    return grid;
}

static inline int block_voxels(const struct block *block, int axis)
{
    return block->cell.n[axis] * block->repeat[axis];
}

static inline double block_length(const struct block *block, int axis)
{
    return block->cell.length[axis] * block->repeat[axis];
}

static inline struct grid block_grid(const struct block *block)
{
    return (struct grid){block->cell.dim,
                         {block_voxels(block, 0), block_voxels(block, 1), block_voxels(block, 2)},
                         {block_length(block, 0), block_length(block, 1), block_length(block, 2)},
                         false};
}

/* Where `values` holds the voxel (i, j, k) of the block. No index is negative. */
static inline size_t block_index(const struct block *block, int i, int j, int k)
{
    const int *n = block->cell.n;
    return ((size_t)(i % n[0]) * n[1] + j % n[1]) * n[2] + k % n[2];
}

static inline double block_value(const struct block *block, int i, int j, int k)
{
    return block->values[block_index(block, i, j, k)];
}

/* The margins of a graded block in `count` voxels along z. They may lie up to a cell outside it. */
void block_graded_row(const struct block *block, const int first[3], int count, double *margins);

/* Between the voxels' centres. `point` is in voxels, and anywhere. */
double block_interpolate(const struct block *block, const double point[3]);

/* The width of the wall or of the gap, whichever is less, along the unit `normal` of the surface at `point`; at most
 * `reach`. All is in voxels, and the block holds margins. */
double block_width(const struct block *block, const double point[3], const double normal[3], double reach);

/* Takes margins. If they jump from solid to void, it rounds off the stairs of their
 * zero level. No voxel changes its side. */
int block_smooth(struct block *block);

#endif
