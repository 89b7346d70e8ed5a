/* A stored design as one value per voxel: thresholded, inverted and mirrored as asked. Nothing here is collective. */
#ifndef STARCELL_IO_VOLUME_VIEW_H
#define STARCELL_IO_VOLUME_VIEW_H

#include "io/volume/design.h"

enum view_values {
    VIEW_DENSITY,
    VIEW_SOLID, /* 1 above the threshold, else 0 */
    VIEW_MARGIN /* the distance from the threshold, or a part's level set; positive in the solid alone */
};

struct view_request {
    enum view_values values;
    double threshold;
    double level_set_scale;  /* multiplies a part's level set; 0 takes the part as its voxels */
    bool has_codes;          /* of phases, which are its densities; the solid is all that is not empty */
    bool invert;             /* swaps solid and void */
    bool mirror;             /* appends the mirror image along each axis */
    bool nodal;              /* the stored values lie on nodes */
    double corner_shares[8]; /* of a nodal design; corner c lies at offset (c & 1, c >> 1 & 1, c >> 2) */
};

struct view;

/* The file must outlive the view. */
int view_create(struct view **view, struct design_file *file, const struct view_request *request);
/* NULL is allowed. */
void view_destroy(struct view *view);

/* Of its present values: the level set of an STL or a lattice has points of its own. */
const struct grid *view_grid(const struct view *view);
void view_set_values(struct view *view, enum view_values values);
/* Reads planes [first, first + count) in C order. */
int view_read(struct view *view, double *values, int first, int count);
/* The same on the octant of a mirrored view, with 0 outside it. */
int view_read_octant(struct view *view, double *values, int first, int count);

#endif
