/* A split coarse level of a stiffness operator; see codelets/split/split.h. */
#ifndef STARCELL_PHYSICS_SPLIT_OPERATOR_H
#define STARCELL_PHYSICS_SPLIT_OPERATOR_H

#include "solver/operator.h"

/* `*level` is a plain coarse level below `fine`. It is replaced by a split one, whose first copies it serves from then
 * on. That must be destroyed even after a failure. */
int split_operator_wrap(struct linear_operator **level, const struct linear_operator *fine);

#endif
