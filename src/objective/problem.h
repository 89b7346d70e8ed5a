/* The design problem on one grid: f(x) = misfit(C(x)) + regularisation(x), with its gradient and Hessian product.
 * Designs, directions and results are fields from field_create_host on the problem's grid. Every call is collective. */
#ifndef STARCELL_OBJECTIVE_PROBLEM_H
#define STARCELL_OBJECTIVE_PROBLEM_H

#include "base/grid.h"
#include "runtime/field/field.h"
#include "settings/settings.h"
#include "solver/report.h"

struct problem;

enum problem_use {
    USE_STIFFNESS, /* problem_homogenize only */
    USE_GRADIENT,
    USE_HESSIAN,
    USE_VOXELS /* the misfit of voxel densities on the device, with no regularisation and no host field */
};

/* Refuses a problem that does not fit in memory beside `host_fields` float64 design-sized fields of the caller's.
 * `grid` stands in for the settings' own. The settings must outlive the problem, and the runtime must be running. */
int problem_create(struct problem **problem, struct context *context, const struct settings *settings,
                   const struct grid *grid, enum problem_use use, double host_fields);
void problem_destroy(struct problem *problem);
const struct grid *problem_grid(const struct problem *problem);

struct evaluation {
    double objective, misfit, regularization; /* 0 after problem_homogenize */
    double objective_error;                   /* estimate of what the unfinished solves add to or take from it */
    double volume_fraction;
    struct voigt_matrix stiffness, conductivity; /* the second is d x d; one that was not solved for is NAN */
    struct solve_report solves;
};

/* Solves to |r| <= tolerance |b|, starting from the last solutions, and forms C. Also the conductivity, if the
 * settings ask for conduction. */
int problem_homogenize(struct problem *problem, const struct field *design, double tolerance,
                       struct evaluation *result);
/* The objective, and the tensors that it depends on. */
int problem_evaluate(struct problem *problem, const struct field *design, double tolerance, struct evaluation *result);
/* Adds to the last evaluation the tensor that problem_homogenize gives and the objective did not need, if any. */
int problem_complete(struct problem *problem, double tolerance, struct evaluation *result);
/* The gradient at the design last evaluated. Takes no solve, and returns before its tasks have run. */
int problem_gradient(struct problem *problem, struct field *gradient);
/* The Hessian at the design last evaluated, which `design` must still hold, times `direction`. */
int problem_hessian_product(struct problem *problem, const struct field *design, const struct field *direction,
                            double tolerance, struct field *product, struct solve_report *solves);

/* For USE_VOXELS. Densities and gradients are float64 fields made like problem_voxels, whatever the design space. */

/* The caller may keep a density in it. */
struct field *problem_voxels(struct problem *problem);
/* As problem_evaluate, with the misfit as the objective. */
int problem_evaluate_voxels(struct problem *problem, const struct field *density, double tolerance,
                            struct evaluation *result);
enum voxel_variable {
    BY_DENSITY,
    BY_SCALE /* s, the voxel's stiffness over the solid's */
};
/* The misfit's derivative at the density last evaluated. Takes no solve, and returns before its tasks have run. */
int problem_voxel_gradient(struct problem *problem, enum voxel_variable variable, struct field *gradient);

/* Makes the next solves start from zero. */
void problem_forget_solutions(struct problem *problem);

/* Totals since problem_create. Times are the submitting thread's; a phase ends when its result is waited for. */
struct problem_costs {
    long evaluations, hessian_products, cg_iterations;
    double state_solve_seconds, gradient_seconds, hessian_solve_seconds, hessian_other_seconds;
};
struct problem_costs problem_costs(const struct problem *problem);

/* Medians over repeated K u on the problem's grid, and over copies of a field as large as u. */
struct kernel_speed {
    double seconds, bytes; /* of one K u: u and s read, the result written */
    double copy_bytes_per_second;
};
/* Needs an evaluated or homogenised design. */
int problem_measure_kernel(struct problem *problem, enum precision precision, struct kernel_speed *speed);

#endif
