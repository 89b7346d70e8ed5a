/* Means over the mirror images and the exchanged axes of a float64 field. They are formed so that all images of a
 * value get the same bits, and equal values stay as they are. */
#ifndef STARCELL_CODELETS_GEOMETRY_IMAGES_H
#define STARCELL_CODELETS_GEOMETRY_IMAGES_H

#include "runtime/field/field.h"

/* The mean over the mirrors through the cell's centre, and with `exchange` over that of rows and columns. */
int submit_mirror_mean(struct field *to, const struct field *from, enum design_space space, bool exchange);

/* to(x, y, z) = from(y, x, z). Several ranks need `band`, a field of transpose_band_shape that is tiled like the
 * others, and through which each gets only the values that it needs. With NULL every task reads all of `from`. */
int submit_transpose(struct field *to, const struct field *from, struct field *band);
struct shape transpose_band_shape(struct context *context, struct shape shape);

/* The mean over all exchanges of axes, of a field that has that of rows and columns already. */
int submit_exchange_mean(struct field *field, const struct field *transposed);

#endif
