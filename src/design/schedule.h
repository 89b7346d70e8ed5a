/* The stages of one attempt: those that shape a grey design, from coarse to fine, and the polish of the 0/1 cell. */
#ifndef STARCELL_DESIGN_SCHEDULE_H
#define STARCELL_DESIGN_SCHEDULE_H

#include "design/shaping.h"

enum { SHAPING_STAGES = 5, POLISH_STAGE = SHAPING_STAGES, SOLID_STAGES };

struct schedule {
    struct grid grid[SOLID_STAGES]; /* the last is the settings' own */
    int max_iterations;
};

/* Without `automatic`, a null optimizer.coarse_grids means none. */
int schedule_plan(struct schedule *schedule, const struct settings *settings, bool automatic);

/* The last iteration of a stage that begins after `iteration`. Stages share out what is too little for them all. */
int schedule_last_iteration(const struct schedule *schedule, int stage, int iteration);
struct shaping schedule_shaping(const struct schedule *schedule, int attempt, int stage, int iteration);
/* Whether enough iterations are left for another attempt to have a chance. */
bool schedule_allows_attempt(const struct schedule *schedule, int iteration);

#endif
