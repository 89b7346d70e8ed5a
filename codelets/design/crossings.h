/* The points at which the surface of a level set crosses the lines between the voxels' centres, around one task's slab.
 * They are sorted into boxes, of which each looks only along the three lines from its first voxel. */
#ifndef STARCELL_CODELETS_DESIGN_CROSSINGS_H
#define STARCELL_CODELETS_DESIGN_CROSSINGS_H

#include "runtime/task/kernel.h"

/* Along planes, rows and columns. */
struct boxes {
    int voxels[3], count[3];
    double spacing[3]; /* of the voxels; 1 along the rows of a 2D grid */
};

/* Boxes with edges of about `length`, but of at least one voxel. */
struct boxes boxes_of(const struct grid *grid, double length);

/* The first voxel of a box. Neither is taken periodically. */
static inline int box_start(const struct boxes *boxes, int axis, int box)
{
    const int within = wrap_index(box, boxes->count[axis]);
    return (int)((long)within * boxes->voxels[axis] / boxes->count[axis]) +
           (box - within) / boxes->count[axis] * boxes->voxels[axis];
}

struct crossing {
    int voxel[3], axis; /* it lies between this voxel and the next along that axis */
    double shift[3];    /* from the voxel's centre, as a length */
    double normal[3];   /* into the solid */
    double area;
};

/* The level set along a crossing's line. */
struct crossed_edge {
    double value[2], gradient[2][3];
    double share, slope; /* of the way to the crossing, and the length of the gradient there */
};
struct crossed_edge crossed_edge_of(const struct planes *level_set, const struct boxes *boxes,
                                    const struct crossing *crossing);
/* The area that a crossing stands for, and its derivative, by the cosine between its line and its normal. Crossings
 * appear where a line grazes the surface, so the area is 0 there: a jump would stop a line search. */
double crossing_area(const struct boxes *boxes, int axis, double cosine, double *slope);

struct crossings {
    const struct boxes *boxes;
    int first;  /* layer of boxes */
    int *start; /* for each box in C order, and one more */
    struct crossing *at;
};

/* Of the layers of boxes [first, end), in the kernel's scratch memory. It reads one plane below them, and two above.
 * Returns false after a failure. */
bool crossings_find(struct crossings *crossings, const struct planes *level_set, const struct boxes *boxes, int first,
                    int end);

/* The first crossing of a box, whose row and column lie in the cell. The column may be the one after the last. */
static inline const struct crossing *crossings_from(const struct crossings *crossings, int layer, int row, int column)
{
    const int *count = crossings->boxes->count;
    return crossings->at + crossings->start[((size_t)(layer - crossings->first) * count[1] + row) * count[2] + column];
}

#endif
