/* The cell problem: the states of the basis strains on one design, their effective stiffness, and how the states
 * change with the design. For conduction there is one state, and C is the conductivity. The solid has Young's modulus
 * or conductivity 1 and a voxel has volume 1, so units never reach float32 or a tolerance. Every call is collective. */
#ifndef STARCELL_PHYSICS_CELL_PROBLEM_H
#define STARCELL_PHYSICS_CELL_PROBLEM_H

#include "codelets/operator/states.h"
#include "physics/law.h"
#include "runtime/field/field.h"
#include "solver/report.h"

struct cell;

struct cell_options {
    struct grid grid;
    enum element_type element;
    enum voxel_law law;
    double poisson_ratio;
    enum precision precision;
    int max_iterations;
    bool print_iterations;
    int concurrent_solves; /* the most that run at once; the law and `cubic` may allow fewer */
    bool changes;          /* allocate what cell_solve_changes needs */
    bool keep_changes;     /* each change of state starts from the last one of its load case */
    /* Two solves, from which the others start, turned. On a design with cubic symmetry those need no iteration. For one
     * rank and a cubic grid. Conduction ignores it. */
    bool cubic;
};

enum { CUBIC_SOLVES = 2 };

/* `model` is a device field on the grid. The cell must be destroyed even after a failure. */
int cell_create(struct cell **cell, const struct cell_options *options, const struct field *model);
void cell_destroy(struct cell *cell);

const struct states *cell_states(const struct cell *cell);
/* The weights of a voxel's corner values in the mean gradient of a state. */
void cell_mean_gradients(const struct cell *cell, double gradients[MAX_CORNERS][3]);

/* A float64 field of voxel values, and the sum of their squares. */
struct weights {
    const struct field *field;
    double squares;
};

/* Prepares the solver for a new stiffness scale, which must keep its values until the next call. */
int submit_cell_scale(struct cell *cell, const struct field *scale);
/* Solves for the states, starting from the last ones. `squares` is the sum of the scale's. */
int cell_solve(struct cell *cell, double squares, double tolerance, struct solve_report *report);
void cell_forget_solutions(struct cell *cell);
/* An estimate of what the last cell_solve left in C_aa. */
double cell_error(const struct cell *cell, int a);

/* The mean of weight q_ab over the voxels: C for the scale, and dC for its change. */
int submit_cell_tensor(struct cell *cell, const struct field *weight);
int cell_read_tensor(const struct cell *cell, struct voigt_matrix *tensor);

/* Submits tasks that read du_a. Called once for each state, in a fixed order that begins with a = 0. */
typedef int change_consumer(int a, const struct field *state_change, void *closure);

/* Solves K du_a = -K_t w_a for each load case, with t the change of the scale. Needs the option `changes`. */
int cell_solve_changes(struct cell *cell, struct weights change, double tolerance, change_consumer *consume,
                       void *closure, struct solve_report *report);

#endif
