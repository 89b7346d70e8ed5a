/* The problem on one grid: from a density per voxel to the effective tensors and the sum of the responses, with its
 * gradient and Hessian product. All of its fields are float64 and live on the device. Every call is collective. */
#ifndef STARCELL_OBJECTIVE_PROBLEM_H
#define STARCELL_OBJECTIVE_PROBLEM_H

#include "objective/evaluation.h"
#include "objective/stress_term.h"
#include "physics/local_fields.h"

#include <math.h>

/* In place of a tolerance: solve from zero until the moduli have the options' accuracy. */
#define SOLVE_FOR_MODULI NAN

struct solver_options {
    enum element_type element;
    enum precision precision;
    double tolerance;        /* for callers that have no other */
    double tensor_tolerance; /* for tensors that are reported; may be SOLVE_FOR_MODULI */
    double accuracy;         /* of the moduli under that */
    bool thorough;           /* solves that converge quickly go well beyond that */
    bool cut[3];             /* axes along which only the void is known to connect */
    enum coarse_levels levels;
    int max_iterations;
    bool print_iterations;
    int tiles;         /* the most slabs per rank; 0 leaves them to the workers at hand */
    bool cubic;        /* designs have cubic symmetry */
    bool keep_changes; /* the solves of a Hessian product start from those of the last */
};

/* Each use includes those before it. */
enum problem_use { USE_TENSORS, USE_GRADIENT, USE_HESSIAN };

struct problem_options {
    struct grid grid;         /* an octant only if problem_can_fold, and with the density 0 outside it */
    struct material material; /* with phases only under USE_TENSORS */
    struct solver_options solver;
    enum problem_use use;
    const struct target *target; /* not read under USE_TENSORS; must outlive a problem that concerns stress */
    bool reports[PHYSICS_COUNT]; /* tensors to solve for, besides those that the target concerns */
    int most_solves;             /* that may run at once; 0 is no limit */
    bool parks_states;           /* see struct cell_options; needs USE_TENSORS and one solve at a time */
    struct costs *costs;         /* to which the problem adds its own; must outlive it */
};

struct problem;

/* The problem must be destroyed even after a failure. */
int problem_create(struct problem **problem, struct context *context, const struct problem_options *options);
void problem_destroy(struct problem *problem);

/* One float64 per voxel, tiled as that problem's are. */
int problem_field(struct field **field, struct context *context, const struct problem_options *options);

/* The caller writes the density here before an evaluation, and the direction before a product. The gradient reads
 * neither. With phases it takes their codes instead. */
struct field *problem_input(const struct problem *problem);
/* These hold from the next evaluation on. */
void problem_set_void_ratio(struct problem *problem, double void_ratio);
void problem_set_slack(struct problem *problem, double slack); /* see struct maximum */
void problem_set_stress_terms(struct problem *problem, struct stress_terms terms);
void problem_set_exponent(struct problem *problem, double simp_exponent);
/* From now on, what the evaluation `seen` lacked of `truth` is added to the tensors and the volume fraction, before the
 * responses see them, and the peak stress is scaled likewise. With NULL for both, nothing is added any more. */
void problem_correct(struct problem *problem, const struct evaluation *truth, const struct evaluation *seen);
void problem_set_cut_axes(struct problem *problem, const bool cut[3]);
/* Makes the next solves start from zero. */
void problem_forget_solutions(struct problem *problem);

/* Solves to |r| <= tolerance |b|, starting from the last solutions. */
int problem_evaluate(struct problem *problem, double tolerance, struct evaluation *result);
/* Derivatives at the density last evaluated. The field that they point to is the problem's, and holds the result until
 * the same call is made again. The gradient returns before its tasks have run. */
int problem_gradient(struct problem *problem, struct field **gradient);
int problem_hessian_product(struct problem *problem, double tolerance, struct field **product,
                            struct solve_report *solves);

/* Its states and coefficients, at the density last evaluated. */
struct solved_cell problem_solution(const struct problem *problem);

#endif
