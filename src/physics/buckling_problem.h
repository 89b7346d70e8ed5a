/* The eigenvalue problem (K - factor G) u = 0 of a prestressed cell, for one wave at a time. G is minus the stress
 * stiffness. Its result is the softening 1 / factor, whose largest value LOBPCG finds. Every call is collective. */
#ifndef STARCELL_PHYSICS_BUCKLING_PROBLEM_H
#define STARCELL_PHYSICS_BUCKLING_PROBLEM_H

#include "codelets/bloch/mode.h"
#include "physics/peak_stress.h"
#include "solver/lobpcg.h"

/* A solved cell under a mean stress, in the cell problem's units. */
struct prestress {
    const struct solved_cell *cell;
    struct grid grid;
    struct voigt_matrix stiffness;
    double stress[MAX_STRAINS]; /* of a size near 1 */
    double size;                /* what the given stress is in multiples of that */
    double stretch;             /* the largest in the solid, by LOCAL_SOLID_STRETCH */
    struct field *stencil;      /* of G */
};

/* `stiffness` is the cell's, and both are in the user's units. It must be destroyed even after a failure. */
int prestress_create(struct prestress *prestress, const struct solved_cell *cell, const struct grid *grid,
                     const struct voigt_matrix *stiffness, const double stress[MAX_STRAINS]);
void prestress_destroy(struct prestress *prestress);

struct wave_problem {
    const struct prestress *prestress;
    struct bloch_wave wave;
    struct linear_operator *matrix;
    struct multigrid *multigrid;
    struct lobpcg *lobpcg; /* ready for its first solve */
};

/* `phases` are over pi. It must be destroyed even after a failure. */
int wave_problem_create(struct wave_problem *problem, const struct prestress *prestress, const double phases[3]);
void wave_problem_destroy(struct wave_problem *problem);

#endif
