/* The periodic grid: as many nodes as voxels, with node (i, j, k) the low corner of voxel (i, j, k). */
#ifndef STARCELL_BASE_GRID_H
#define STARCELL_BASE_GRID_H

#include "base/inline.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    MAX_STRAINS = 6,           /* basis strains in 3D */
    MAX_AXIS_POINTS = 1 << 16, /* along one axis */
    MAX_PLANE_POINTS = 1 << 26 /* in one x-plane; kernels index within a plane by int */
};

enum precision { PRECISION_DOUBLE, PRECISION_SINGLE };
enum element_type { ELEMENT_Q1, ELEMENT_P1 };
enum design_space { DESIGN_NODAL, DESIGN_ELEMENT };

struct grid {
    int dim;          /* 2 or 3 */
    int n[3];         /* points along x, y, z; n[2] is 1 in 2D */
    double length[3]; /* cell edges; length[2] is 1 in 2D */
    bool octant;      /* see octant_of */
};

static inline size_t grid_points(const struct grid *grid)
{
    return (size_t)grid->n[0] * (size_t)grid->n[1] * (size_t)grid->n[2];
}

static inline struct grid grid_halved(struct grid grid, int times)
{
    for (int time = 0; time < times; time++)
        for (int axis = 0; axis < grid.dim; axis++)
            grid.n[axis] = (grid.n[axis] + 1) / 2;
    return grid;
}

/* A cell with mirror planes is solved on its first octant, or in 2D its first quadrant. That has nodes on both ends of
 * each axis, so its grid has one more layer of voxels, which lie outside it and are empty. */
static inline struct grid octant_of(struct grid whole)
{
    for (int axis = 0; axis < whole.dim; axis++) {
        const double spacing = whole.length[axis] / whole.n[axis];
        whole.n[axis] = whole.n[axis] / 2 + 1;
        whole.length[axis] = spacing * whole.n[axis];
    }
    whole.octant = true;
    return whole;
}

/* Of voxel `index` and its mirror image along an axis of n voxels, the one in the first octant. */
STARCELL_INLINE int lower_image(int index, int n)
{
    return 2 * index < n ? index : n - 1 - index;
}

/* The index in [0, n) that `index` stands for on an axis that is periodic, or else ends in two mirrors. */
STARCELL_INLINE int index_within(int index, int n, bool reflects)
{
    if (index >= 0 && index < n)
        return index;
    return reflects ? lower_image(wrap_index(index, 2 * n), 2 * n) : wrap_index(index, n);
}

/* Without those outside an octant. */
static inline size_t grid_voxels(const struct grid *grid)
{
    size_t voxels = 1;
    for (int axis = 0; axis < grid->dim; axis++)
        voxels *= (size_t)(grid->n[axis] - grid->octant);
    return voxels;
}

static inline size_t grid_plane_points(const struct grid *grid)
{
    return (size_t)grid->n[1] * (size_t)grid->n[2];
}

/* Where a field keeps an axis: along its planes, rows or columns. */
static inline int storage_axis(const struct grid *grid, int axis)
{
    return axis == grid->dim - 1 ? 2 : axis;
}

static inline double grid_spacing(const struct grid *grid, int axis)
{
    return grid->length[axis] / grid->n[axis];
}

static inline double grid_largest_spacing(const struct grid *grid)
{
    double largest = 0;
    for (int axis = 0; axis < grid->dim; axis++)
        largest = grid_spacing(grid, axis) > largest ? grid_spacing(grid, axis) : largest;
    return largest;
}

static inline double grid_longest_edge(const struct grid *grid)
{
    double longest = 0;
    for (int axis = 0; axis < grid->dim; axis++)
        longest = grid->length[axis] > longest ? grid->length[axis] : longest;
    return longest;
}

/* Along any one axis. */
static inline int grid_fewest_points(const struct grid *grid)
{
    int fewest = grid->n[0];
    for (int axis = 1; axis < grid->dim; axis++)
        fewest = grid->n[axis] < fewest ? grid->n[axis] : fewest;
    return fewest;
}

static inline double grid_volume(const struct grid *grid)
{
    return grid->length[0] * grid->length[1] * grid->length[2];
}

/* In words; `axes` has a bit for each. */
static inline const char *axes_name(unsigned axes)
{
    static const char *const names[] = {"", "x", "y", "x and y", "z", "x and z", "y and z", "x, y and z"};
    return names[axes];
}

/* The number of basis strains, which is the size of a Voigt matrix. */
STARCELL_INLINE int strain_count(int dim)
{
    return dim * (dim + 1) / 2;
}

/* The tensor indices of Voigt index `a`, in the order 11, 22, 12 or 11, 22, 33, 23, 13, 12. */
static inline void voigt_axes(int dim, int a, int *i, int *j)
{
    *i = a < dim ? a : (dim == 3 && a == 3);
    *j = a < dim ? a : (dim == 3 && a < 5 ? 2 : 1);
}

/* For engineering shear strain. In 2D the leading 3 x 3 block is used. */
struct voigt_matrix {
    double at[MAX_STRAINS][MAX_STRAINS];
};

#endif
