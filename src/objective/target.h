/* The tensors that the settings prescribe, and how far a cell is from them. Nothing here needs the runtime. */
#ifndef STARCELL_OBJECTIVE_TARGET_H
#define STARCELL_OBJECTIVE_TARGET_H

#include "physics/matrix.h"
#include "settings/settings.h"

enum physics { ELASTICITY, CONDUCTION, PHYSICS_COUNT };

static inline int tensor_size(int dim, enum physics physics)
{
    return physics == ELASTICITY ? strain_count(dim) : dim;
}

/* Whether the objective depends on that tensor. */
bool target_concerns(const struct settings *settings, enum physics physics);
/* Refuses a tensor that no material has. */
int target_check(const struct settings *settings);
/* The prescribed tensor, with NAN for each free entry. False if all are free, as for load cases or a maximum. */
bool target_tensor(const struct settings *settings, enum physics physics, struct voigt_matrix *target);
/* The same, but an entry that was given on one side of the diagonal only stays free on the other. */
struct voigt_matrix target_as_given(const struct settings *settings, enum physics physics);

/* |C - C*| / |C*| over the given entries, or NAN if there are none. */
double tensor_error(int size, const struct voigt_matrix *tensor, const struct voigt_matrix *target);
double target_tensor_error(const struct settings *settings, enum physics physics, const struct voigt_matrix *tensor);
/* That of the stiffness, or of the conductivity if only that is prescribed. */
double target_error(const struct settings *settings, const struct voigt_matrix *stiffness,
                    const struct voigt_matrix *conductivity);
/* The larger of the two, which is what target.tolerance limits. */
double target_worst_error(const struct settings *settings, const struct voigt_matrix *stiffness,
                          const struct voigt_matrix *conductivity);

struct compared_constant {
    char name[8];         /* E1, G12, nu12, C11 or kappa11 */
    double target, value; /* the value is NAN where the cell gives way freely */
    double error;         /* value / target - 1; for Poisson's ratios and entries off the diagonal, see `absolute` */
    bool absolute;        /* the error is value - target, over the root of the two diagonal entries for a matrix */
};

enum { MAX_COMPARED = 27 };

/* The engineering constants of a whole stiffness target, or else its given entries, and then those of the conductivity.
 * Returns their number. */
int target_compare(const struct settings *settings, const struct voigt_matrix *stiffness,
                   const struct voigt_matrix *conductivity, struct compared_constant rows[MAX_COMPARED]);

#endif
