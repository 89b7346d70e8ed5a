/* Strain, stress and heat flux in each voxel of the cell last homogenised. Every call is collective. */
#ifndef STARCELL_PHYSICS_LOCAL_FIELDS_H
#define STARCELL_PHYSICS_LOCAL_FIELDS_H

#include "codelets/operator/local_values.h"
#include "physics/expansion.h"

/* Of a whole cell. What was not solved for is NULL. */
struct solved_cell {
    const struct material *material;
    const struct field *input; /* the densities, or the phases' codes */
    const struct cell *cells[PHYSICS_COUNT];
    const struct field *scales[PHYSICS_COUNT];
    const struct expansion *expansion;
};

enum load_kind {
    LOAD_STRAIN,              /* a mean strain */
    LOAD_WARMING,             /* one kelvin more, at zero mean stress */
    LOAD_TEMPERATURE_GRADIENT /* of 1 along an axis */
};

struct local_load {
    enum load_kind kind;
    double strain[MAX_STRAINS]; /* in Voigt order with engineering shear */
    int axis;
};

/* The strain under a mean stress, both in Voigt order, from the stiffness that the cell was solved for. */
struct local_load load_of_stress(int dim, const struct voigt_matrix *stiffness, const double stress[MAX_STRAINS]);
/* The law, the slopes, the shares of the states and their mean gradient, for codelets that take those. */
struct local_arguments local_arguments_of(const struct material *material, const struct cell *cell,
                                          enum physics physics, const double *shares);

/* Room for any quantity, which the host can read. It is tiled like the device field `model`. */
int local_field_create(struct field **field, const struct field *model);
/* LOCAL_COPY gives the input under any load. */
int submit_local_field(struct field *field, const struct solved_cell *source, enum local_quantity quantity,
                       const struct local_load *load);

#endif
