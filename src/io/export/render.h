/* Draws a 3D block's solid by casting parallel rays. Cut faces are orange, the surface is blue, the rest is white.
 * Phases have their own colours instead. */
#ifndef STARCELL_IO_EXPORT_RENDER_H
#define STARCELL_IO_EXPORT_RENDER_H

#include "geometry/block.h"

/* The block holds margins. Fills `edge` x `edge` RGB pixels, from the top down. */
void render_block(const struct block *block, unsigned char *pixels, int edge);

#endif
