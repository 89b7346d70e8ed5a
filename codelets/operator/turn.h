/* Turns a displacement field about the diagonal of a cubic cell, or mirrors it in the diagonal of a square one. */
#ifndef STARCELL_CODELETS_OPERATOR_TURN_H
#define STARCELL_CODELETS_OPERATOR_TURN_H

#include "runtime/field/field.h"

/* to_i(x, y, z) = from_{i+1}(z, x, y), or to_i(x, y) = from_{i+1}(y, x), with cyclic components. The fields differ, and
 * have the same shape. Every task reads all of `from`, so this is for one rank. */
int submit_turn(struct field *to, const struct field *from);

#endif
