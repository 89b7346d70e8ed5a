/* The index map of turn.h, for both back ends. A plane of the source becomes one column of every plane of the result.
 */
#ifndef STARCELL_CODELETS_OPERATOR_TURN_FORMULAS_H
#define STARCELL_CODELETS_OPERATOR_TURN_FORMULAS_H

#include "runtime/task/kernel.h"

enum { TURN_TO, TURN_FROM };

/* Where, within plane z of the source, the value for column z of this plane, component and row lies. */
STARCELL_INLINE int turned_offset(struct shape shape, int plane, int component, int row)
{
    const int source = component + 1 < shape.components ? component + 1 : 0;
    return (source * shape.columns + plane) * shape.rows + row;
}

C_LINKAGE kernel_function turn_hip;

#endif
