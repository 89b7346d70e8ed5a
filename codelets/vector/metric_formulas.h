/* What both back ends share of metric.h. */
#ifndef STARCELL_CODELETS_VECTOR_METRIC_FORMULAS_H
#define STARCELL_CODELETS_VECTOR_METRIC_FORMULAS_H

#include "runtime/task/kernel.h"

enum { MAX_METRIC_REACH = 8 };

struct metric {
    double gain;
    int reach[3]; /* the neighbours on each side that T takes in: along planes, rows and columns */
};

enum { METRIC_DESIGN, METRIC_U, METRIC_TO, METRIC_PARTIAL, METRIC_OPERANDS };

/* The entry of D, for a number or lanes. Its floor lets new interfaces form. */
#define INTERFACE_WEIGHT(x) (0.3 + 4 * (x) * (1 - (x)))

C_LINKAGE kernel_function metric_hip;

#endif
