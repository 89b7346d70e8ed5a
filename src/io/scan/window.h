/* A range of x-planes in their stored type. Slices run across those planes, so each window costs a pass through all. */
#ifndef STARCELL_IO_SCAN_WINDOW_H
#define STARCELL_IO_SCAN_WINDOW_H

#include "base/grid.h"
#include "io/scan/patch.h"

struct window {
    struct voxel_box box;
    struct item_type type;
    int planes;           /* of a full window */
    int brick;            /* planes whose items lie side by side */
    unsigned char *bytes; /* [x / brick][y][z][x % brick], which is quick both to fill along x and to read along z */
};

/* Holds as many planes as fit in `bytes`, and at least one. It is empty. */
struct window window_plan(const struct grid *grid, struct item_type type, double bytes);
/* Makes it the window that has this plane, with undefined values. */
void window_move(struct window *window, const struct grid *grid, int plane);
/* Keeps what the patch holds of the window. */
int window_take(struct window *window, struct patch patch);
/* As patch_convert. */
void window_convert(const struct window *window, const double *table, const struct voxel_box *box, double *values);
void window_release(struct window *window);

#endif
