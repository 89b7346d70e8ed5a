/* Strain, stress or heat flux in each voxel, under a linear combination of displacements. */
#ifndef STARCELL_CODELETS_OPERATOR_LOCAL_VALUES_H
#define STARCELL_CODELETS_OPERATOR_LOCAL_VALUES_H

#include "codelets/operator/local_values_formulas.h"
#include "runtime/field/field.h"

struct local_sources {
    const struct field *scale;                       /* with a component for each term */
    const struct field *pressure;                    /* may be NULL */
    const struct field *input;                       /* densities or codes; only for a quantity of the solid */
    const struct field *displacements[LOCAL_STATES]; /* those without a share are not read */
};

/* `out` has up to TENSOR_COMPONENTS, of which the quantity takes the first. */
int submit_local_values(struct field *out, const struct local_sources *sources,
                        const struct local_arguments *arguments);

#endif
