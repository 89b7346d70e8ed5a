/* Matrix-free products with the stiffness matrix K = sum_e sum_m s_em K_m, and what the solver fuses into them. */
#ifndef STARCELL_CODELETS_OPERATOR_OPERATOR_H
#define STARCELL_CODELETS_OPERATOR_OPERATOR_H

#include "codelets/operator/element_matrix.h"
#include "runtime/task/reduction.h"

/* `scale` has one component for each term, and the precision of the fields that it is applied to. `element` has as many
 * matrices, which must outlive the tasks. */
struct stiffness {
    const struct element_matrix *element;
    const struct field *scale;
};

/* One damped Jacobi step multiplies component i of the residual by weight[i] and by the node's inverse diagonal. */
struct jacobi_step {
    const struct field *inverse_diagonal;
    double weight[MAX_COMPONENTS];
};

/* Each writes the named sum into `sum`, unless that is NULL, but does not combine its planes. */

/* out = K x, and x . out */
int submit_product(struct field *out, struct stiffness stiffness, const struct field *x, const struct reduction *sum);

struct residual_terms {
    const struct field *load, *x;      /* NULL stands for zero */
    const struct affine_modes *strain; /* likewise */
    double factor;
};

/* out = factor (load - K (x + strain)), and out . out. `out` may be float32 where the rest is float64. */
int submit_residual(struct field *out, struct stiffness stiffness, struct residual_terms terms,
                    const struct reduction *sum);

/* Two Jacobi steps on K x = load, from zero. In float32. */
int submit_presmooth(struct field *out, struct stiffness stiffness, const struct field *load,
                     const struct jacobi_step steps[2]);

/* One Jacobi step from x, and load . out. In float32. */
int submit_smooth(struct field *out, struct stiffness stiffness, const struct field *load, const struct field *x,
                  const struct jacobi_step *step, const struct reduction *sum);

#endif
