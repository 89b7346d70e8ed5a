/* Erosion and dilation of periodic 0/1 cells in float64 host fields. */
#ifndef STARCELL_CODELETS_GEOMETRY_MORPHOLOGY_H
#define STARCELL_CODELETS_GEOMETRY_MORPHOLOGY_H

#include "runtime/field/field.h"

/* The voxels whose centres lie within these radii of one voxel's centre. */
struct ball {
    double radius[3]; /* in spacings, along planes, rows and columns; positive */
};

/* With this, a dilation is a plain threshold. */
static const struct ball ONE_VOXEL = {{0.5, 0.5, 0.5}};

/* The ball's last voxel along the columns, x planes and y rows from its centre; -1 if it has none there. */
int ball_reach(const struct ball *ball, int x, int y);

/* A voxel of `from` is solid if it is above `level`. `to` becomes 1 where the ball around a voxel holds only solid
 * (erosion) or any solid (dilation), and 0 elsewhere. It is not `from`. */
int submit_erosion(struct field *to, const struct field *from, double level, struct ball ball);
int submit_dilation(struct field *to, const struct field *from, double level, struct ball ball);

#endif
