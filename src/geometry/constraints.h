/* The designs that the constraints allow on one grid: symmetric, with some values pinned, and of a given
 * mean. A search that is given these keeps every design that it tries among them, so objectives know nothing of it.
 * Fields come from field_create_host. Those of a search may also lie on the device, or hold an octant. Every call is
 * collective, and does nothing if `constraints` is NULL. */
#ifndef STARCELL_GEOMETRY_CONSTRAINTS_H
#define STARCELL_GEOMETRY_CONSTRAINTS_H

#include "base/interval.h"
#include "runtime/field/field.h"

enum symmetry { SYMMETRY_NONE, SYMMETRY_ORTHOTROPIC, SYMMETRY_CUBIC };

struct constraint_options {
    enum design_space space;
    enum element_type element;
    enum symmetry symmetry;
    struct interval volume_fraction;
    bool stored_as_single; /* a result rounds the design to float32 */
    bool open_pores;       /* in 3D only */
};

struct constraints;

/* Whether the options rule out any design. */
bool constraints_bind(const struct constraint_options *options);
/* `masks` is NULL, or holds 1 in the voxels of fixed solid, -1 in those of fixed void and else 0, on `grid` or a finer
 * one. Without any constraint the result is NULL. */
int constraints_create(struct constraints **constraints, struct context *context,
                       const struct constraint_options *options, const struct grid *grid, const struct field *masks);
/* Prepares for a search's fields, which are like `model`. The second call brings them the pins, if there are any. */
int constraints_extend_to(struct constraints *constraints, const struct field *model);
typedef int pin_upload(struct field *there, const struct field *host, void *closure);
int constraints_upload_pins(struct constraints *constraints, pin_upload *upload, void *closure);
void constraints_destroy(struct constraints *constraints);

/* Makes a design allowed: the three steps below. One that is allowed already keeps its values. */
int constraints_enforce(struct constraints *constraints, struct field *design);
/* The same for a start, which keeps the contrast that averaging its images would take. */
int constraints_enforce_on_start(struct constraints *constraints, struct field *design);

/* Replaces each value by the mean of its images, which are then equal to the last bit. */
int constraints_symmetrize(struct constraints *constraints, struct field *field);
/* The same for one value per voxel, whatever the design space. */
int constraints_symmetrize_voxels(struct constraints *constraints, struct field *voxels);
/* Writes the pinned values. */
int constraints_pin(const struct constraints *constraints, struct field *design);
/* x += mu x (1 - x) on the values that are not pinned, with the mu that gives the volume fraction. Where that is not
 * enough, they all move towards 0 or 1. */
int constraints_restore_volume(struct constraints *constraints, struct field *design);

/* Symmetrises a gradient or a direction, and zeroes it where the design is pinned. */
int constraints_confine(struct constraints *constraints, struct field *vector);

/* Turns the gradient at an allowed design into that of the objective of the enforced design. Where
 * that would leave a range of volume fractions, designs are held at the range's end until the next call. */
int constraints_reduce_gradient(struct constraints *constraints, struct field *gradient, const struct field *design);

struct constrained_product {
    const struct field *design, *gradient;                                                /* allowed, and reduced */
    const struct field *direction;                                                        /* confined */
    int (*multiply)(const struct field *direction, struct field *product, void *closure); /* by the plain Hessian */
    void *closure;
};
/* The Hessian product of that same function. Without constraints it is the plain one. */
int constraints_multiply(struct constraints *constraints, const struct constrained_product *request,
                         struct field *product);

/* With open_pores, removes the cavities from the 0/1 cell of an allowed design, and tells whether there were any. One
 * of up to `diameter` cubed voxels is filled, and a larger one gets a straight channel of that diameter, or is filled
 * if pinned solid is in the way. These places stay pinned. Only pinned void that no channel can reach stays closed. */
int constraints_open_pores(struct constraints *constraints, struct field *design, double diameter, bool *changed);

#endif
