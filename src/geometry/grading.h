/* The values of a family's key throughout a block. Each cell has one at its centre. Between the centres they vary
 * multilinearly, and beyond the outer ones they are constant. */
#ifndef STARCELL_GEOMETRY_GRADING_H
#define STARCELL_GEOMETRY_GRADING_H

#include "base/family.h"

#include <stddef.h>

struct grading {
    struct family family;
    int cells[3];
    double *values; /* in C order */
};

static inline size_t grading_cell_count(const struct grading *grading)
{
    return (size_t)grading->cells[0] * (size_t)grading->cells[1] * (size_t)grading->cells[2];
}

/* A cell outside the block has the value of the nearest one inside. */
double grading_cell_value(const struct grading *grading, int i, int j, int k);

/* Along one axis, a point lies `share` of the way from the centre of cell `low` to that of the next. */
struct grading_span {
    int low;
    double share;
};

/* `point` is in voxels, of which a cell has `voxels` along this axis. Equal places in two cells get equal shares. */
struct grading_span grading_span(double point, int voxels);
struct family_place grading_locate(const struct grading *grading, const struct grading_span spans[3]);

#endif
