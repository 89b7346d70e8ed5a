/* Which values of an octant are held, for both back ends. */
#ifndef STARCELL_CODELETS_MULTIGRID_HOLD_FORMULAS_H
#define STARCELL_CODELETS_MULTIGRID_HOLD_FORMULAS_H

#include "runtime/task/points.h"

/* A bit for each component, on the first and last plane, row and column. */
struct held {
    unsigned char at[3][2];
};

enum { HOLD_NODES, HOLD_COPIES, HOLD_OPERANDS };

STARCELL_INLINE unsigned held_along(const struct held *held, int axis, int index, int count)
{
    return count == 1 ? 0 : index == 0 ? held->at[axis][0] : index == count - 1 ? held->at[axis][1] : 0;
}

STARCELL_INLINE unsigned held_components(const struct held *held, struct shape shape, int x, int y, int z)
{
    return held_along(held, 0, x, shape.planes) | held_along(held, 1, y, shape.rows) |
           held_along(held, 2, z, shape.columns);
}

/* `nodes` and `copies` are one plane of each operand. */
STARCELL_INLINE void hold_components(const struct plane_table *fields, void *nodes, void *copies, int offset,
                                     unsigned components)
{
    const struct shape shape = fields[HOLD_NODES].shape;
    const int further = fields[HOLD_COPIES].shape.components;
    for (int i = 0; i < shape.components; i++) {
        if (!(components >> i & 1))
            continue;
        set_stored_value(nodes, shape.precision, (size_t)i * (size_t)plane_points(shape) + (size_t)offset, 0);
        for (int k = i; k < further; k += shape.components)
            ((float *)copies)[(size_t)offset * (size_t)further + (size_t)k] = 0;
    }
}

C_LINKAGE kernel_function hold_hip;

#endif
