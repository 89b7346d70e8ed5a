/* Buckling in waves that are long against the cell. Locally such a wave is u = a (n . x) plus a periodic field, with n
 * its direction. The states for the gradient a n' and any periodic field are orthogonal in K, so the amplitudes a
 * border the periodic eigenvalue problem. Every call is collective. */
#ifndef STARCELL_PHYSICS_LONG_WAVES_H
#define STARCELL_PHYSICS_LONG_WAVES_H

#include "physics/buckling_problem.h"

struct long_waves {
    struct wave_problem periodic;
    struct field *images[MAX_STRAINS]; /* G times the periodic part of each state */
    struct field *spare;
    struct border border;
    struct reduction products;
    struct voigt_matrix softening; /* the products of those parts and their images */
};

/* It must be destroyed even after a failure. */
int long_waves_create(struct long_waves *waves, const struct prestress *prestress);
void long_waves_destroy(struct long_waves *waves);

/* The direction that buckles first if the cell deforms as it does without a prestress. */
void long_waves_guess(const struct long_waves *waves, double direction[3]);
/* Finds the mode for a direction, and turns that while it gains. */
int long_waves_solve(struct long_waves *waves, double direction[3], struct eigen_goal goal, struct eigenpair *result);
/* Writes the last mode as submit_mode_values does. */
int submit_long_wave(struct field *out, const struct long_waves *waves, const double direction[3],
                     const struct eigenpair *mode);

#endif
