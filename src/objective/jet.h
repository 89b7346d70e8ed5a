/* Functions of a symmetric tensor C with their first and second derivatives, built up by the chain rule. */
#ifndef STARCELL_OBJECTIVE_JET_H
#define STARCELL_OBJECTIVE_JET_H

#include "base/grid.h"

/* A function with its slope by C, and the changes of both along some dC. */
struct jet {
    double value, change;
    struct voigt_matrix slope, slope_change;
};

/* C and the compliance S = C^-1, with their changes. */
struct jet_point {
    int size;
    struct voigt_matrix tensor, change, compliance, compliance_change;
};

struct jet_point jet_point_at(int size, const struct voigt_matrix *tensor, const struct voigt_matrix *change);

/* The sums of weights_ab C_ab and of weights_ab S_ab. The weights are symmetric. */
struct jet jet_of_tensor(const struct jet_point *at, struct voigt_matrix weights);
struct jet jet_of_compliance(const struct jet_point *at, struct voigt_matrix weights);

static inline struct jet jet_constant(double value)
{
    return (struct jet){.value = value};
}

/* x + share y */
struct jet jet_add(struct jet x, double share, struct jet y);
struct jet jet_product(struct jet x, struct jet y);
struct jet jet_square(struct jet x);
struct jet jet_reciprocal(struct jet x);
struct jet jet_log(struct jet x);

#endif
