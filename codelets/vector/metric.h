/* A smoothing metric for phase fields, on float64 fields:  M = I + gain D T D.
 * T is a separable tent filter, and the diagonal D is largest on the interfaces. So M amplifies the changes for which
 * the Hessian of the regularisation is softest: smooth shifts of an interface. */
#ifndef STARCELL_CODELETS_VECTOR_METRIC_H
#define STARCELL_CODELETS_VECTOR_METRIC_H

#include "codelets/vector/metric_formulas.h"
#include "runtime/task/reduction.h"

/* Writes to = M u at this design, and reduces the single value u.M u. Either result may be NULL. */
int submit_metric(struct field *to, const struct reduction *norm, const struct field *u, const struct field *design,
                  const struct metric *metric);

#endif
