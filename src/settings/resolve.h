/* From settings to the plan, with the automatic choices that this takes. A command first lays over the settings what
 * its input files and options say. Nothing here is collective or needs the runtime. */
#ifndef STARCELL_SETTINGS_RESOLVE_H
#define STARCELL_SETTINGS_RESOLVE_H

#include "settings/settings.h"

static const double USUAL_VOID_RATIO = 1e-3;

/* Gives a printable run an element design, and replaces the values that suit only grey designs, so that the run records
 * what it used. A value that was assigned stays, and so does one that `earlier` recorded, which are the settings of the
 * run that made the start, or NULL. Gives notice where a value that was spelt out goes. Refuses an impossible minimum
 * feature. */
int settings_choose_printable(struct settings *settings, const struct grid *grid, const struct settings *earlier);

/* The plan of any command but optimize. The settings have passed settings_check on `grid`, and must outlive the plan
 * if they have phases. */
void plan_resolve(struct plan *plan, const struct settings *settings, const struct grid *grid);
/* The plan of optimize, after settings_choose_printable if the run is printable. */
void plan_resolve_run(struct plan *plan, const struct settings *settings, const struct grid *grid,
                      struct restart restart);

/* What the plan asks of the runtime. `grid` may be zeroed, for the whole machine. */
struct context_request settings_compute(const struct settings *settings, const struct grid *grid);
/* The same for a run of optimize. */
struct context_request settings_run_compute(const struct settings *settings, const struct grid *grid);
/* Replaces a void ratio of null by that of a grey design, so that a run records what it used. */
void settings_choose_void(struct settings *settings);
/* Gives material.yield_strength to the phases that lack their own, and a notice if only some then have one. */
void settings_choose_yield(struct settings *settings);
/* The void ratio of a 0/1 cell that stands in for the design: that of empty space, unless one was assigned. */
double settings_thresholded_void_ratio(const struct settings *settings);

#endif
