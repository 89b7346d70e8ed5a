/* Inside a problem, for the files that implement problem.h. */
#ifndef STARCELL_PROBLEM_STATE_H
#define STARCELL_PROBLEM_STATE_H

#include "codelets/simp.h"
#include "problem/problem.h"
#include "problem/voxel_map.h"
#include "solver/cell.h"

struct problem {
    const struct settings *settings;
    struct grid grid;
    enum problem_use use;
    struct cell *cell;
    struct voxel_map map;
    struct misfit *misfit;
    struct regularization *regularization;
    struct field *regularization_gradient; /* on the host */

    /* On the device, one float64 per voxel. */
    struct field *voxels; /* the density, until a Hessian product needs the room for its direction */
    struct simp_fields simp;
    struct field *sensitivities[MAX_STRAINS]; /* g_a; unless they are cached for the Hessian, all are the first */
    struct field *gradient_accumulator, *hessian_accumulator, *scale_change;
    struct reduction simp_sums;

    bool evaluated, sensitivities_cached;
    struct voigt_matrix slope; /* A = dF/dC at the design last evaluated */
    struct problem_costs costs;
};

/* Sets a matrix in the solver's units, where Young's modulus is 1, to the user's. */
void problem_apply_units(const struct problem *problem, struct voigt_matrix *matrix);

#endif
