#include "commands/resumption.h"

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

int earlier_run_read(struct earlier_run *earlier, const struct job *job)
{
    struct run_record record = {0};
    const int status = job->source ? design_run_record(job->source, &record) : STARCELL_OK;
    settings_defaults(&earlier->settings);
    earlier->known = status == STARCELL_OK && record.control &&
                     control_read_text(&earlier->settings, record.control, "the result") == STARCELL_OK;
    earlier->stages_left = record.stages_left;
    earlier->converged = record.converged;
    free(record.control);
    free(record.objectives);
    return status;
}

static int compare(const struct settings *now, const struct settings *earlier, bool *same_problem, bool *same_goal)
{
    struct settings mixed = *now;
    mixed.grid = earlier->grid;
    mixed.discretization = earlier->discretization;
    mixed.material = earlier->material;
    mixed.target = earlier->target;
    mixed.constraints = earlier->constraints;
    mixed.strength = earlier->strength;
    mixed.regularization = earlier->regularization;
    TRY(formats_match(&mixed, now, same_problem));
    mixed.optimizer.gradient_tolerance = earlier->optimizer.gradient_tolerance;
    mixed.optimizer.step_tolerance = earlier->optimizer.step_tolerance;
    mixed.compute.precision = earlier->compute.precision;
    return formats_match(&mixed, now, same_goal);
}

int earlier_run_compare(const struct earlier_run *earlier, struct job *job, struct restart *restart)
{
    *restart = (struct restart){.from_result = job->source && design_is_result(job->source)};
    if (!earlier->known || earlier->stages_left < 0 || job->settings.optimizer.coarse_grids > 0)
        return STARCELL_OK;
    struct settings now = job->settings;
    settings_set_grid(&now, &job->grid);
    bool same_goal;
    TRY(compare(&now, &earlier->settings, &restart->resumes, &same_goal));
    if (!restart->resumes)
        return STARCELL_OK;
    /* A printable result without a level set has yet to become a part. */
    restart->finished = same_goal && earlier->converged && (job_has_part(job) || !settings_printable(&now));
    restart->stages_left = earlier->stages_left;
    if (earlier->stages_left > 0 && job->settings.optimizer.coarse_grids == SETTINGS_AUTOMATIC)
        job->settings.optimizer.coarse_grids = earlier->settings.optimizer.coarse_grids;
    return STARCELL_OK;
}
