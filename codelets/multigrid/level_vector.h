#ifndef STARCELL_CODELETS_MULTIGRID_LEVEL_VECTOR_H
#define STARCELL_CODELETS_MULTIGRID_LEVEL_VECTOR_H

#include "runtime/field/field.h"

/* A float32 vector on a multigrid level. */
struct level_vector {
    struct field *nodes;
    struct field *copies; /* the further copies of the nodes of a split level, a Bloch wave's imaginary part, or NULL */
};

#endif
