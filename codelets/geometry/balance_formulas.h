/* One value of balance.h, for both back ends. */
#ifndef STARCELL_CODELETS_GEOMETRY_BALANCE_FORMULAS_H
#define STARCELL_CODELETS_GEOMETRY_BALANCE_FORMULAS_H

#include "codelets/geometry/pins_formulas.h"

enum { BALANCE_VECTOR, BALANCE_DESIGN, BALANCE_PINS, BALANCE_GRADIENT, BALANCE_RESULT, BALANCE_OPERANDS };

/* Sums of x over all values, and of 1, w, u, w u and b u over the free ones. */
enum { BALANCE_ALL, BALANCE_FREE, BALANCE_W, BALANCE_U, BALANCE_WU, BALANCE_BU, BALANCE_SUMS };

struct balance_terms {
    double scale, along_w, shift, along_bend;
};

/* The operands from plane x on. */
struct balance_values {
    const double *u, *design, *pins, *gradient;
    double *result;
};

/* u stands in for a design or a result that was left out. */
static inline struct balance_values balance_values_at(const struct kernel_call *call, int x)
{
    double *planes[BALANCE_OPERANDS];
    for (int i = 0; i < BALANCE_OPERANDS; i++)
        planes[i] = (double *)plane_at(&call->operands[i], x);
    double *u = planes[BALANCE_VECTOR];
    const struct balance_values values = {u, planes[BALANCE_DESIGN] ? planes[BALANCE_DESIGN] : u, planes[BALANCE_PINS],
                                          planes[BALANCE_GRADIENT],
                                          planes[BALANCE_RESULT] ? planes[BALANCE_RESULT] : u};
    return values;
}

STARCELL_INLINE double balance_weight(const struct balance_values *values, size_t i)
{
    return values->design[i] * (1 - values->design[i]);
}

STARCELL_INLINE double balance_bend(const struct balance_values *values, size_t i)
{
    return values->gradient ? values->gradient[i] * (1 - 2 * values->design[i]) : 0;
}

STARCELL_INLINE void add_balance_sums(double *sums, const struct balance_values *values, size_t i)
{
    sums[BALANCE_ALL] += values->design[i];
    if (!is_free(values->pins, i))
        return;
    sums[BALANCE_FREE] += 1;
    sums[BALANCE_W] += balance_weight(values, i);
    sums[BALANCE_U] += values->u[i];
    sums[BALANCE_WU] += balance_weight(values, i) * values->u[i];
    sums[BALANCE_BU] += balance_bend(values, i) * values->u[i];
}

STARCELL_INLINE void combine_balance(const struct balance_values *values, size_t i, struct balance_terms terms)
{
    const double sum = terms.scale * (values->u[i] + terms.along_w * balance_weight(values, i)) + terms.shift;
    values->result[i] = is_free(values->pins, i) ? sum + terms.along_bend * balance_bend(values, i) : values->u[i];
}

C_LINKAGE kernel_function balance_sums_hip;
C_LINKAGE kernel_function balance_combine_hip;

#endif
