/* Designs a family of parts over a range of one value of the target. One member is designed as usual. Each further one
 * comes from its neighbour by the surface stage alone, so that the blends of their level sets are good parts too. Every
 * call is collective. */
#ifndef STARCELL_DESIGN_FAMILY_H
#define STARCELL_DESIGN_FAMILY_H

#include "design/design.h"

enum { MAX_MEMBERS = 200 };

/* A cell that has been measured. */
struct family_cell {
    double value;
    struct evaluation evaluation;
    enum flaw flaw;
    struct widths widths; /* outside the masks */
    double error;         /* as goal_largest_error has it; NAN if only the shape was examined */
};

struct member {
    struct family_cell cell;
    struct family_cell halfway; /* the blend with the next member; the last has none */
    struct field *level_set;
};

/* In rising order, and without a break: every cell between two members holds. */
struct members {
    struct member *at;
    int count;
};

struct family_request {
    double low, high;
    bool is_geometric; /* the values are moduli, and a step is a factor */
    double tolerance;  /* of each cell's error */
    /* `start` and the level set in `design` are the start of the first member, and stay as they are. */
    struct design_request design;
    const struct field *start;
    int (*plan_at)(struct plan *plan, double value, void *closure);
    bool (*is_ruled_out)(double value, void *closure); /* by a bound */
    /* Before each run, with the value that it aims at, and the best members so far. */
    int (*on_run)(double value, const struct members *members, void *closure);
};

struct family_result {
    struct members members; /* none if no part was reached */
    /* The last cells that were given up, below and above the members. Without members, the first is the best part that
     * missed. A value is NAN if there is none. */
    struct family_cell misses[2];
    bool interrupted;
    int iterations;
    struct costs costs;
};

/* The share of the range that the members span, by their number of steps. Not collective. */
double family_coverage(const struct family_request *request, const struct members *members);

/* The caller releases the result, also after a failure, which leaves the best members so far in it. */
int family_run(const struct family_request *request, struct family_result *result);
void family_release(struct family_result *result);

#endif
