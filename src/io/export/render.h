/* Draws a 3D block's solid by casting parallel rays. Cut faces are orange, the surface is blue, the rest is white.
 * Phases or a paint have their own colours instead. */
#ifndef STARCELL_IO_EXPORT_RENDER_H
#define STARCELL_IO_EXPORT_RENDER_H

#include "io/export/stress_paint.h"

/* The block holds margins. Fills `edge` x `edge` RGB pixels, from the top down. `paint` may be NULL. */
void render_block(const struct block *block, const struct stress_paint *paint, unsigned char *pixels, int edge);
/* Where that picture shows a point of the cell: on the foremost copy that is visible, or else on the foremost. */
struct mark render_mark(const struct block *block, const double point[3], int edge);

#endif
