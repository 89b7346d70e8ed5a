/* The vector updates and the scalar logic of conjugate gradients. The scalars stay in a record beside the fields, so an
 * iteration needs no word from the submitting thread. The preconditioned residual is float32; the other vectors
 * share one precision. */
#ifndef STARCELL_CODELETS_VECTOR_CG_H
#define STARCELL_CODELETS_VECTOR_CG_H

#include "codelets/vector/cg_formulas.h"
#include "runtime/task/reduction.h"

/* Opens the gate of `state` for a run of iterations. */
int submit_cg_begin(struct field *state, struct cg_run run, const struct cg_history *history);
/* Combines the planes of `sum`, and takes its total into `state` as the product that `step` names. */
int submit_cg_scalars(struct field *state, enum cg_step step, const struct reduction *sum);

/* direction = preconditioned + beta direction */
int submit_cg_direction(struct field *direction, const struct field *preconditioned, const struct field *state);

struct cg_vectors {
    struct field *correction, *residual, *direction, *product;
};

/* correction += alpha direction and residual -= alpha product, and the planes of residual . residual. */
int submit_cg_update(const struct cg_vectors *vectors, const struct field *state, const struct reduction *sum);

/* solution += factor correction, in the solution's precision. */
int submit_cg_correct(struct field *solution, const struct field *correction, double factor);

#endif
