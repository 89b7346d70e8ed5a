/* The operator and the transfers for a Bloch wave. The periodic kernels have been applied to each of its parts, and
 * these codelets mend their result on the seam. A vector's `copies` are its imaginary part. */
#ifndef STARCELL_CODELETS_BLOCH_SEAM_H
#define STARCELL_CODELETS_BLOCH_SEAM_H

#include "codelets/bloch/seam_formulas.h"
#include "codelets/multigrid/level_vector.h"
#include "codelets/operator/operator.h"

struct seam_step {
    enum operator_mode mode;         /* a residual has the factor 1 */
    struct level_vector x;           /* for presmoothing, the load */
    const struct jacobi_step *steps; /* as many as the mode takes */
};

/* `elements` has one matrix for each component of `scale`. */
int submit_seam_operator(struct level_vector out, const struct bloch_wave *wave, const struct corner_matrix *elements,
                         const struct field *scale, const struct seam_step *step);
int submit_seam_restrict(struct level_vector coarse, const struct bloch_wave *wave, struct level_vector fine);
int submit_seam_prolong(struct level_vector fine, const struct bloch_wave *wave, struct level_vector coarse);

#endif
