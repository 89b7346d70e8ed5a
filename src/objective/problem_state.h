/* Inside a problem, for the files that implement problem.h. */
#ifndef STARCELL_OBJECTIVE_PROBLEM_STATE_H
#define STARCELL_OBJECTIVE_PROBLEM_STATE_H

#include "codelets/design/simp.h"
#include "design/voxel_map.h"
#include "objective/problem.h"
#include "objective/target.h"
#include "physics/cell_problem.h"

/* Elasticity or conduction. */
struct part {
    struct cell *cell;                 /* NULL if the settings do not ask for conduction */
    struct misfit *misfit;             /* NULL unless the objective depends on this part */
    double unit;                       /* the solid's modulus or conductivity, which is 1 in the cell */
    struct voigt_matrix tensor, slope; /* C and A = dF/dC at the design last evaluated */
};

struct problem {
    struct context *context;
    const struct settings *settings;
    struct grid grid;
    enum problem_use use;
    struct part parts[PHYSICS_COUNT];
    struct voxel_map map;
    struct regularization *regularization;
    struct field *regularization_gradient; /* on the host */

    /* On the device, one float64 per voxel. */
    struct field *voxels; /* the density, until a Hessian product needs the room for its direction */
    struct simp_fields simp;
    struct field *sensitivities[MAX_STRAINS]; /* g_a; unless they are cached for the Hessian, all are the first */
    struct field *conduction_sensitivity;
    struct field *gradient_accumulator, *hessian_accumulator, *scale_change;
    struct reduction simp_sums;
    double scale_squares;

    bool evaluated, sensitivities_cached;
    struct problem_costs costs;
};

/* Waits for the tensor of submit_cell_tensor, in the user's units. */
int part_read_tensor(const struct part *part, struct voigt_matrix *tensor);

#endif
