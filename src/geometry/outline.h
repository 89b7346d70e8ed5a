/* The closed outlines of a 2D body. The solid lies to their left, so holes run clockwise. */
#ifndef STARCELL_GEOMETRY_OUTLINE_H
#define STARCELL_GEOMETRY_OUTLINE_H

#include "geometry/body.h"

struct loop {
    const struct position *points; /* the last one is joined to the first */
    size_t count;
    double area; /* negative for a hole */
};

struct outline {
    struct position *points;
    struct loop *loops; /* each before those around it, as a cutter must take them */
    size_t point_count, loop_count;
    double size[2]; /* of the block */
};

/* The caller releases the outline, also after a failure. */
int outline_trace(struct outline *outline, const struct body *body);
void outline_release(struct outline *outline);

#endif
