/* What a cell is asked to be, and how far it is from that. Nothing here needs the runtime. */
#ifndef STARCELL_OBJECTIVE_TARGET_H
#define STARCELL_OBJECTIVE_TARGET_H

#include "objective/maximum.h"
#include "physics/constants.h"
#include "physics/matrix.h"

enum { MAX_LOAD_CASES = 128 };

enum target_norm { NORM_STRESS, NORM_ENERGY };

/* Symmetric tensors, of which the leading dim x dim block is used; the rest is 0. */
struct load_case {
    double strain[3][3], stress[3][3];
    double weight;
};
struct load_cases {
    int count, dim;
    struct load_case at[MAX_LOAD_CASES];
};

enum { MAX_STRESSES = 64 };

/* In Voigt order, with tension positive. None is zero. */
struct mean_stresses {
    int count, dim;
    double at[MAX_STRESSES][MAX_STRAINS];
};

/* What the cell must bear. Without stresses nothing is asked. */
struct loading {
    struct mean_stresses stresses;
    bool buckling;         /* is analysed too */
    double safety_factor;  /* the least yield factor of a design; NAN if there is none */
    double allowed_stress; /* the peak that this leaves, or NAN */
};

struct target {
    int dim;
    /* NAN marks a free entry. `as_given` leaves an entry free that was given on the other side of the diagonal only. */
    struct voigt_matrix tensor[PHYSICS_COUNT], as_given[PHYSICS_COUNT];
    struct isotropic_moduli moduli; /* NAN unless the stiffness was given by two of them */
    struct load_cases load_cases;
    struct maximum maximum;
    struct loading loading;
    enum target_norm norm;
    bool frees_couplings; /* the energy norm leaves out the stiffness's entries that muTopOpt has no terms for */
    double tolerance;
    double good_error; /* that is enough for a printable run; with 0 it follows from the tolerance */
};

/* Whether some entry of that tensor is prescribed. */
bool target_has_tensor(const struct target *target, enum physics physics);
/* Whether a maximum concerns that tensor, by its quantity or by a prescribed Poisson's ratio. */
bool target_maximizes(const struct target *target, enum physics physics);
/* Whether the objective depends on that tensor. */
bool target_concerns(const struct target *target, enum physics physics);

/* Whether it depends on the peak stress. */
bool target_concerns_stress(const struct target *target);

/* |C - C*| / |C*| over the given entries, or NAN if there are none. */
double tensor_error(int size, const struct voigt_matrix *tensor, const struct voigt_matrix *target);
double target_tensor_error(const struct target *target, enum physics physics, const struct voigt_matrix *tensor);
/* That of the stiffness, or of the conductivity if only that is prescribed. */
double target_error(const struct target *target, const struct voigt_matrix tensors[PHYSICS_COUNT]);
/* The larger of the two, which is what the tolerance limits. */
double target_worst_error(const struct target *target, const struct voigt_matrix tensors[PHYSICS_COUNT]);

struct compared_constant {
    char name[8];         /* E1, G12, nu12, C11 or kappa11 */
    double target, value; /* the value is NAN where the cell gives way freely */
    double error;         /* value / target - 1; for Poisson's ratios and entries off the diagonal, see `absolute` */
    bool absolute;        /* the error is value - target, over the root of the two diagonal entries for a matrix */
};

enum { MAX_COMPARED = 27 };

/* The engineering constants of a whole stiffness target, or else its given entries, and then those of the conductivity.
 * Returns their number. */
int target_compare(const struct target *target, const struct voigt_matrix tensors[PHYSICS_COUNT],
                   struct compared_constant rows[MAX_COMPARED]);
/* Of those whose error is relative, the one that is furthest off. Its name is empty and its error 0 if there is none.
 */
struct compared_constant target_worst_modulus(const struct target *target,
                                              const struct voigt_matrix tensors[PHYSICS_COUNT]);

#endif
