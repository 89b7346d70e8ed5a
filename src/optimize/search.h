/* The minimisation of one objective over [0, 1]^N: what all methods share. Every call is collective. */
#ifndef STARCELL_OPTIMIZE_SEARCH_H
#define STARCELL_OPTIMIZE_SEARCH_H

#include "codelets/vector/vector.h"
#include "geometry/constraints.h"
#include "optimize/step.h"

/* All that a method knows of the problem. The functions mean what their namesakes in design/model.h do. */
struct objective {
    int (*evaluate)(void *closure, const struct field *design, double tolerance, struct evaluation *result);
    int (*gradient)(void *closure, struct field *gradient);
    int (*product)(void *closure, const struct field *design, const struct field *direction, double tolerance,
                   struct field *product, struct solve_report *solves);
    void *closure;
    const struct grid *grid;
    double curvature; /* a typical diagonal entry of the Hessian, which limits the first step; 0 if unknown */
};

struct point {
    struct design_point at;
    struct evaluation value;
    double tolerance; /* of the solves behind `value` */
    double gamma;
};

enum ending { NOT_ENDED, ENDED_BY_GRADIENT, ENDED_BY_STEP, ENDED_BY_LIMIT, ENDED_BY_OBSERVER, ENDED_STALLED };

/* Relative residuals of the solves. */
struct solve_tolerances {
    double first, least; /* the same, unless they adapt */
    bool least_may_fall; /* if tight solves do not confirm convergence */
    double tight;        /* for the verdict on a final search */
    /* For L-BFGS. Unless they follow the gradient, the solves tighten only when their error gets in the way. */
    bool follow_gradient;
    double forcing_exponent, stall_shrink, stall_relative_decrease;
};

struct trust_region_options {
    double initial_radius, max_radius, acceptance_threshold;
    double hessian_tolerance; /* NAN if it adapts */
};

struct search_options {
    const struct method *method;
    enum precision precision;
    double gradient_tolerance, step_tolerance;
    bool final; /* no search follows: only tight solves can show convergence, and the last point always gets them */
    struct solve_tolerances solves;
    double smoothing_length; /* of the smoothing metric: the width of an interface */
    struct trust_region_options trust_region;
};

/* The error of C is about the square of this. */
static const double TIGHT_TOLERANCE = 1e-6;

/* `least`, or the tighter solves that the gradient tolerance calls for, within what the precision allows. */
double search_least_tolerance(const struct search_options *options, double least);

struct search {
    const struct search_options *options;
    struct objective objective;
    struct constraints *constraints; /* may be NULL; the start must be allowed, and so is every design evaluated */
    int last_iteration;
    step_observer *observer; /* may be NULL */
    void *closure;
    struct optimize_step *step; /* its counts carry over from one search to the next */

    struct point here, trial; /* the last accepted point; the one being tried, or else the one before */
    bool evaluated_here;      /* the objective's state belongs to `here` */
    struct reduction sums, step_sums;
    double points, first_gamma;
    double tolerance, least_tolerance; /* of the next solves, and its floor */
    double gradient_seconds;
    enum ending ending;
};

struct method {
    const char *name, *stall_message;
    bool uses_products; /* with the Hessian */
    int (*create)(void **state, struct search *search);
    void (*destroy)(void *state); /* also after a failed create */
    /* One iteration. It calls search_accept, or rejects its step by not calling it, or sets the search's ending. */
    int (*advance)(void *state);
};

/* The caller sets the members of `search` up to `step`. `design` holds the start and receives the last accepted
 * design, also on failure. Afterwards `here` has its value and gamma, and `ending` says why the search ended. The
 * observer sees the start unless `step` has described a start or a step before. */
int search_run(struct search *search, struct field *design);
/* For a dry run: creates the fields of the search and its method, and destroys them again. */
int search_allocate(struct search *search, struct field *design);

/* For methods. */

/* Restores the volume of `trial`, and evaluates it. */
int search_try(struct search *search);
/* Makes `trial`, which was evaluated last, the accepted point. */
int search_accept(struct search *search);
/* Evaluates `here` again, with its gradient. */
int search_refresh(struct search *search);
/* The Hessian at `here`, which was evaluated last, times a direction that the constraints allow. */
int search_multiply(struct search *search, const struct field *direction, double tolerance, struct field *product);
/* Lowers the solve tolerance towards `wanted`, if adaptation and the floor allow. Returns whether it fell. */
bool search_tighten(struct search *search, double wanted);
/* The change of the objective that rounding can hide. */
double search_resolution(const struct search *search);
/* submit_vector_products, and its VECTOR_SUMS results. */
int search_products(struct search *search, const struct field *u, const struct field *v, const struct design_point *at,
                    double *sums);
/* Sets the design of `trial` by submit_vector_step from `here`, and returns its results. */
int search_place_trial(struct search *search, double length, const struct field *direction, double *sums);

#endif
