/* The attempts of a printable run on one plan, of which it keeps the best. Every call is collective. */
#ifndef STARCELL_DESIGN_PRINTABLE_ATTEMPTS_H
#define STARCELL_DESIGN_PRINTABLE_ATTEMPTS_H

#include "design/driver.h"

enum { ATTEMPTS = 4 }; /* the usual limit */

/* The best result so far is in the driver's `returned`, and in `level_set` once it is a part. */
struct attempts {
    struct driver *driver;
    const struct plan *plan;
    struct field *level_set;
    bool starts_from_part; /* which that field holds at first */
    int count;
    struct part_score score;   /* of that result */
    struct optimize_step kept; /* that result once it is a part, and until then zero */
    bool struts[3];            /* that some attempts get */
};

static inline int last_stage(const struct attempts *attempts)
{
    return attempts->plan->run.stages.count - 1;
}

/* Makes them all, from the start in the driver's `returned`. */
int make_attempts(struct attempts *attempts);

/* Their steps. */

/* A start that is `random` gets the mean and the contrast that suit the first stage. */
int begin_attempt(struct attempts *attempts, const struct field *start, bool random, int stage);
/* Runs that stage alone, from the part if there is one, and otherwise from the voxels in `returned`. */
int run_last_stage(struct attempts *attempts, struct given_part part, int max_iterations);
/* The level set is NULL for a design that has not become a part. The second call takes the driver's result. */
int keep_if_better(struct attempts *attempts, const struct field *density, const struct field *level_set,
                   const struct part_score *score);
int keep_drivers_if_better(struct attempts *attempts);
/* An earlier run's part competes with the attempts, so that a restart never ends with a worse one. A part for another
 * target would only displace the new design from the checkpoints. */
bool earlier_part_competes(const struct plan *plan, const struct part_score *score);
/* Evaluates a result that is no part, with the driver's model. */
int evaluate_unfinished(struct attempts *attempts);

enum grade best_grade(const struct attempts *attempts);
bool wants_attempt(const struct attempts *attempts);
/* Whether another attempt would have a chance, for which it needs a third of its steps. */
bool has_steps_left(const struct attempts *attempts);

#endif
