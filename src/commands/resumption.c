#include "commands/resumption.h"

#include "commands/checks.h"
#include "settings/control.h"

#include <stdlib.h>
#include <string.h>

static int formats_match(const struct settings *a, const struct settings *b, bool *same)
{
    char *texts[2] = {NULL, NULL};
    int status = control_format(a, &texts[0]);
    if (status == STARCELL_OK)
        status = control_format(b, &texts[1]);
    *same = status == STARCELL_OK && strcmp(texts[0], texts[1]) == 0;
    free(texts[0]);
    free(texts[1]);
    return status;
}

struct comparison {
    struct settings earlier, now;
    struct settings mixed; /* the present ones, with some of the earlier */
};

static int compare(struct comparison *both, bool *same_problem, bool *same_goal)
{
    struct settings *mixed = &both->mixed;
    const struct settings *earlier = &both->earlier;
    *mixed = both->now;
    mixed->grid = earlier->grid;
    mixed->discretization = earlier->discretization;
    mixed->material = earlier->material;
    mixed->target = earlier->target;
    mixed->constraints = earlier->constraints;
    mixed->regularization = earlier->regularization;
    TRY(formats_match(mixed, &both->now, same_problem));
    mixed->optimizer.gradient_tolerance = earlier->optimizer.gradient_tolerance;
    mixed->optimizer.step_tolerance = earlier->optimizer.step_tolerance;
    mixed->compute.precision = earlier->compute.precision;
    return formats_match(mixed, &both->now, same_goal);
}

static int follow_record(struct job *job, const struct run_record *record, struct comparison *both,
                         struct optimize_request *request)
{
    settings_defaults(&both->earlier);
    if (control_read_text(&both->earlier, record->control, "the result") != STARCELL_OK)
        return STARCELL_OK; /* its design is a start all the same */
    both->now = job->settings;
    settings_set_grid(&both->now, &job->grid);
    bool same_goal;
    TRY(compare(both, &request->resumes, &same_goal));
    if (!request->resumes)
        return STARCELL_OK;
    request->finished = same_goal && record->converged;
    request->stages_left = record->stages_left;
    if (record->stages_left > 0 && job->settings.optimizer.coarse_grids == SETTINGS_AUTOMATIC)
        job->settings.optimizer.coarse_grids = both->earlier.optimizer.coarse_grids;
    return STARCELL_OK;
}

int resumption_plan(struct job *job, struct optimize_request *request)
{
    request->restart = job->source && design_is_result(job->source);
    if (!request->restart || job->settings.optimizer.coarse_grids > 0)
        return STARCELL_OK;
    struct run_record record = {0};
    struct comparison *both = malloc(sizeof *both);
    int status = both ? design_run_record(job->source, &record) : fail_memory();
    if (status == STARCELL_OK && record.control && record.stages_left >= 0)
        status = follow_record(job, &record, both, request);
    free(both);
    free(record.control);
    free(record.objectives);
    return status;
}
