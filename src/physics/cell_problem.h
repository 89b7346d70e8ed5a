/* The cell problem: the states of the basis strains on one design, their effective stiffness, and how the states
 * change with the design. For conduction there is one state, and C is the conductivity. The solid has Young's modulus
 * or conductivity 1 and a voxel has volume 1, so units never reach float32 or a tolerance. Every call is collective. */
#ifndef STARCELL_PHYSICS_CELL_PROBLEM_H
#define STARCELL_PHYSICS_CELL_PROBLEM_H

#include "codelets/operator/states.h"
#include "physics/element.h"
#include "runtime/field/field.h"
#include "solver/team.h"

struct cell;

struct cell_options {
    struct grid grid;
    enum element_type element;
    enum voxel_law law;
    double poisson_ratio;
    double most_dilatation; /* see struct element. With a second term there are no `changes` */
    enum precision precision;
    int max_iterations;
    bool print_iterations;
    struct team_options team; /* the law and `cubic` may allow fewer solvers */
    bool changes;             /* allocate what cell_solve_changes needs */
    bool keep_changes;        /* each change of state starts from the last one of its load case */
    /* Two solves, from which the others start, turned. On a design with cubic symmetry those need no iteration. For one
     * rank and a cubic grid. Conduction ignores it. */
    bool cubic;
    /* The states that are not being solved for wait on the host, and take the solver's room for the tensor. For one
     * solver, and no `changes`. */
    bool parks_states;
};

enum { CUBIC_SOLVES = 2 };

/* `model` is a device field on the grid. The cell must be destroyed even after a failure. */
int cell_create(struct cell **cell, const struct cell_options *options, const struct field *model);
void cell_destroy(struct cell *cell);

/* Brings parked states back to the device until the next solve, as submit_cell_tensor does. */
int cell_recall_states(struct cell *cell);
const struct states *cell_states(const struct cell *cell);
const struct element *cell_element(const struct cell *cell);

/* A float64 field of voxel values, and the sum of their squares. */
struct weights {
    const struct field *field;
    double squares;
};

/* Prepares the solver for a new stiffness scale, which has a float64 for each term and must keep its values until the
 * next call. */
int submit_cell_scale(struct cell *cell, const struct field *scale);

struct scale_sums {
    double values[MAX_TERMS], squares[MAX_TERMS];
};

/* A solve ends at |r| <= tolerance |b|, or once its error in C_aa is at most errors[a] or that share of C_aa. */
struct state_goals {
    double tolerance, share, errors[MAX_STRAINS];
    bool thorough; /* see struct energy_goal */
};

/* Solves for the states, starting from the last ones unless the goals have a share. */
int cell_solve(struct cell *cell, struct scale_sums sums, const struct state_goals *goals, struct solve_report *report);
/* Goes on with those solves until their errors are at most these. If they `may_split` the levels, the later ones then
 * begin again. */
int cell_solve_further(struct cell *cell, const double errors[MAX_STRAINS], bool may_split,
                       struct solve_report *report);
/* Solves K x = load, for a load with the symmetry of the first state's, in a vector like that state. `solve`
 * comes with x, the load and when to end. */
int cell_solve_load(struct cell *cell, struct solve *solve, struct solve_report *report);
/* out = -K w_a, the forces that the solve has left unbalanced. The states must not be parked. */
int submit_cell_imbalance(const struct cell *cell, struct field *out, int a);
void cell_forget_solutions(struct cell *cell);
/* Estimates of what the last solves left in C_aa: the part that a further step would remove, and all of it. */
double cell_error(const struct cell *cell, int a);
double cell_whole_error(const struct cell *cell, int a);
bool cell_has_split_levels(const struct cell *cell);

/* Whether C_ab depends on the scale, and is not 0 by symmetry. */
bool cell_couples(const struct cell *cell, int a, int b);
/* The mean of weight q_ab over the voxels: C for the scale, and dC for its change. */
int submit_cell_tensor(struct cell *cell, const struct field *weight);
int cell_read_tensor(const struct cell *cell, struct voigt_matrix *tensor);

/* Submits tasks that read du_a. Called once for each state, in a fixed order that begins with a = 0. */
typedef int change_consumer(int a, const struct field *state_change, void *closure);

/* Solves K du_a = -K_t w_a for each load case, with t the change of the scale. Needs the option `changes`. */
int cell_solve_changes(struct cell *cell, struct weights change, double tolerance, change_consumer *consume,
                       void *closure, struct solve_report *report);

#endif
