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
};

/* The outline lasts until it returns. */
typedef int outline_visitor(const struct outline *outline, void *closure);
/* Hands out all loops at once, or those of a graded block in batches as they close. No loop comes in a later batch
 * than one around it. */
int outline_trace(const struct body *body, outline_visitor *visit, void *closure);

#endif
