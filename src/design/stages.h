/* The grids of a run, from coarse to fine, and the way of a design from one to the next. */
#ifndef STARCELL_DESIGN_STAGES_H
#define STARCELL_DESIGN_STAGES_H

#include "runtime/field/field.h"
#include "settings/settings.h"

enum { MAX_STAGES = 16 };

struct stages {
    int count;
    bool explores;                /* the first stage has a lighter regularisation, and the second the same grid */
    struct grid grid[MAX_STAGES]; /* the last is the settings' own */
};

/* Without `automatic`, a null optimizer.coarse_grids means none, and no stage explores. */
int stages_plan(struct stages *stages, const struct settings *settings, bool automatic);
/* By this factor interfaces are narrower in stage `to` than in stage `from`. */
double stages_sharpening(const struct settings *settings, const struct stages *stages, int from, int to);
/* The settings of a stage: an interface that its grid cannot resolve is widened. */
void stage_settings(struct settings *changed, const struct settings *settings, const struct stages *stages, int stage);
/* The last iteration that a stage may make, when it begins after `iteration`. */
int stage_last_iteration(const struct settings *settings, const struct stages *stages, int stage, int iteration);

/* Writes the start on a stage's grid, with the contrast that it has on the last. Collective. */
int stages_coarsen_start(struct field *coarse, int stage, const struct field *start, const struct settings *settings,
                         const struct stages *stages);
/* Undoes stages_refine from a stage to the last: exactly, for a nodal design on nested grids. Collective. */
int stages_recover(struct field *coarse, int stage, const struct field *refined, const struct settings *settings,
                   const struct stages *stages);
/* Writes the design of stage `from` on the grid of a later one, with that stage's interface width. Collective. */
int stages_refine(struct field *fine, int to, const struct field *coarse, int from, const struct settings *settings,
                  const struct stages *stages);

#endif
