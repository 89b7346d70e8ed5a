/* The inverse Hessian of L-BFGS. The two-loop recursion (Nocedal, 1980) runs on the products of the pairs, so that each
 * loop takes two passes over the fields and one wait. Every call is collective. */
#ifndef STARCELL_OPTIMIZE_SECANTS_H
#define STARCELL_OPTIMIZE_SECANTS_H

#include "codelets/vector/metric.h"
#include "codelets/vector/pairs.h"

struct secants {
    struct pairs pairs;
    struct metric metric; /* the initial inverse Hessian is a multiple of this */
    struct reduction sums, norm;
    int capacity;
    int count;                                /* pairs in use, which end with the newest */
    bool newest_is_fresh;                     /* its products with the steps are not yet known */
    double step_change[MAX_PAIRS][MAX_PAIRS]; /* by component; known where the step is not the younger */
};

/* A metric with gain 0 is the identity, and costs nothing. */
int secants_create(struct secants *secants, const struct field *design, int capacity, struct metric metric);
/* A zeroed struct is allowed. */
void secants_destroy(struct secants *secants);

/* The pair is dropped again if it turns out to have no positive curvature. */
int secants_add(struct secants *secants, const struct design_point *from, const struct design_point *to);
void secants_forget(struct secants *secants);

/* direction = -Z H Z gradient. Without pairs H is the identity. Overwrites `spare`. */
int secants_direction(struct secants *secants, struct field *direction, struct field *spare,
                      const struct design_point *at);

#endif
