/* Separable filters between float64 fields. Those of different extents are filtered on the host. */
#ifndef STARCELL_CODELETS_DESIGN_FILTER_H
#define STARCELL_CODELETS_DESIGN_FILTER_H

#include "codelets/design/filter_formulas.h"
#include "runtime/field/field.h"

struct filter {
    enum filter_profile profile;
    double width[3]; /* along x, y, z, in input spacings: the tent's half base, at least 1, or the standard deviation */
    double from_offset, to_offset; /* where value 0 lies, in each field's own spacings */
    bool unbounded;                /* the values are no densities */
    bool reflects;                 /* at the faces even of a periodic field; on the host only */
};

/* Each value of `to` becomes a weighted mean of `from` around its position. Densities are kept within [0, 1]
 * against rounding. */
int submit_filter(struct field *to, const struct field *from, int dim, const struct filter *filter);

#endif
