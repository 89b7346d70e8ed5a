/* The points between which one cell is meshed: along each axis its low face, the voxels' centres and its high face. The
 * value on a face is the mean of the voxels on both sides, so the cells that meet there have the same. A 2D cell has
 * one layer. */
#ifndef STARCELL_GEOMETRY_SAMPLES_H
#define STARCELL_GEOMETRY_SAMPLES_H

#include "geometry/block.h"

#include <stdint.h>

struct samples {
    const struct block *block; /* holds margins */
    struct grid grid;
    uint32_t *pieces; /* per point: 0 in the void. Solid points connect along the axes, but not around the cell */
    uint32_t piece_count;
};

/* The caller frees `pieces`, also after a failure. */
int samples_take(struct samples *samples, const struct block *block);
double samples_value(const struct samples *samples, const int point[3]);
/* Writes for each piece how many voxels' centres it holds. */
void samples_count_voxels(const struct samples *samples, size_t *piece_voxels);

static inline uint32_t samples_piece(const struct samples *samples, const int point[3])
{
    return samples->pieces[((size_t)point[0] * samples->grid.n[1] + point[1]) * samples->grid.n[2] + point[2]];
}

/* In voxels. */
static inline double samples_position(const struct samples *samples, int axis, int index)
{
    return index == 0 ? 0 : index == samples->grid.n[axis] - 1 ? index - 1 : index - 0.5;
}

#endif
