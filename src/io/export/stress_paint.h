/* The colours of a stress in pictures and pages, and the marks that go with them. */
#ifndef STARCELL_IO_EXPORT_STRESS_PAINT_H
#define STARCELL_IO_EXPORT_STRESS_PAINT_H

#include "design/strength.h"
#include "geometry/block.h"
#include "io/export/colours.h"

struct stress_paint {
    const struct stress_map *map; /* with its values at the centres of its voxels */
    double top;                   /* the scale runs from 0 to this */
    double peak[3];               /* in the cell, in its units */
};

/* RGB pixels, from the top down. */
struct canvas {
    unsigned char (*pixels)[3];
    int width, height;
};

/* In pixels from the top left corner. */
struct mark {
    double x, y;
    bool is_hidden;
};

/* The scale is linear between this many colours, evenly spaced. */
enum { STRESS_COLOURS = 9 };
/* The colour at a share of the scale, or that of the nearer end beyond it. */
struct colour stress_colour(double share);

/* The colour of the block's solid at `point`, which is in its voxels. */
struct colour paint_at(const struct stress_paint *paint, const struct block *block, const double point[3]);

/* A red ring, which is dashed if the mark is hidden. */
void paint_ring(struct canvas canvas, struct mark mark);
/* The scale from left to right, with ticks at its quarters, on a white canvas of its own. */
void paint_bar(struct canvas canvas);

#endif
