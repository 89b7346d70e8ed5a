/* One way through the stages, from a start to a polished 0/1 cell. Every call is collective. */
#ifndef STARCELL_DESIGN_ATTEMPT_H
#define STARCELL_DESIGN_ATTEMPT_H

#include "design/polish.h"
#include "design/schedule.h"

struct attempt {
    struct context *context;
    const struct settings *settings;
    const struct schedule *schedule;
    struct progress *progress;
    const struct field *masks;
    int index; /* of the attempts before it */

    struct model *model;            /* on the current stage's grid */
    struct field *design, *density; /* there; the density is the cell once the attempt is complete */
    struct verdict verdict;         /* of that cell */
    bool complete;                  /* or else it was interrupted */
};

/* The memory of a run, in float64 host fields. */
double attempt_host_fields(const struct settings *settings, const struct grid *grid);

/* The caller sets the first five members. `start` is on the settings' grid. One that is `random` gets the mean and the
 * contrast that suit the first stage. Afterwards, also after an interruption, the model is on the settings' grid.
 * The attempt must be closed even after a failure. */
int attempt_run(struct attempt *attempt, const struct field *start, bool random, int first_stage);
/* Completes an attempt with no step: `cell` is only repaired and judged. */
int attempt_adopt(struct attempt *attempt, const struct field *cell);
/* Only makes the model, in place of the last one. */
int attempt_open_model(struct attempt *attempt, const struct grid *grid);
void attempt_close(struct attempt *attempt);

#endif
