/* Padded copies of the rows of a periodic plane. A kernel reads the nodes z and z + 1 of a whole vector of voxels from
 * such a row, without a case for its end. Lanes past the end hold finite values; keep them out of sums. */
#ifndef STARCELL_CODELETS_SIMD_ROWS_H
#define STARCELL_CODELETS_SIMD_ROWS_H

#include "codelets/simd/lanes.h"

/* The values in a padded row, a multiple of LANES. */
STARCELL_INLINE size_t padded_length(int columns)
{
    return (size_t)((columns + LANES - 1) / LANES + 1) * LANES;
}

/* Where row `row` of a component starts within a plane. */
STARCELL_INLINE size_t row_offset(struct shape shape, int component, int row)
{
    return ((size_t)component * (size_t)shape.rows + (size_t)row) * (size_t)shape.columns;
}

/* Ends a padded row whose vectors have been stored: entry `columns` repeats entry 0. */
STARCELL_INLINE void close_row(scalar *padded, int columns)
{
    store(padded + padded_length(columns) - LANES, splat(0));
    padded[columns] = padded[0];
}

STARCELL_INLINE void pad_row(scalar *padded, const scalar *row, int columns)
{
    for (int z = 0; z < columns; z += LANES)
        store(padded + z, load_some(row + z, columns - z));
    close_row(padded, columns);
}

#endif
