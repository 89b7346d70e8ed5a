/* The thermal expansion of a composite. Each phase's free strain is a uniform one, which stresses nothing, plus a rest.
 * Held at zero mean strain, those rests press on their surroundings with the mean stress beta, and the cell expands by
 * C^-1 beta beyond the uniform strain. Every call is collective. */
#ifndef STARCELL_PHYSICS_EXPANSION_H
#define STARCELL_PHYSICS_EXPANSION_H

#include "physics/cell_problem.h"
#include "physics/phases.h"

struct expansion {
    const struct material *material;
    struct cell *cell;
    struct element_matrix dilatation;

    /* These are NULL if all phases expand alike. The first two are for free strains in units of `largest`. */
    struct field *pressure;     /* of each voxel's rest */
    struct field *displacement; /* that it causes at zero mean strain */
    struct field *forces;
    struct reduction work;

    /* Per kelvin. */
    double largest, uniform;  /* of the free strains */
    double rest[MAX_STRAINS]; /* of the cell's mean strain, with engineering shear */
};

/* The material and the elastic cell must outlive it. It must be destroyed even after a failure, and may be zeroed. */
int expansion_create(struct expansion *expansion, const struct material *material, struct cell *cell);
void expansion_destroy(struct expansion *expansion);

struct expansion_request {
    const struct field *codes;
    const struct phase_values *shares;
    double voxels;
    /* The pseudo-inverse of the last solves' stiffness, in the cell's units, without modes that are only their error.
     */
    struct voigt_matrix compliance;
    double tolerance; /* of the residual */
    double accuracy;  /* of the result, in units of `largest`; 0 leaves it to the tolerance */
    bool thorough;
};

/* Gives the mean strain per kelvin at zero mean stress, as a d x d tensor. In a mode in which the cell gives way freely
 * it is the uniform one. */
int expansion_solve(struct expansion *expansion, const struct expansion_request *request, struct voigt_matrix *strain,
                    struct solve_report *report);

#endif
