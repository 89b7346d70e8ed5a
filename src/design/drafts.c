#include "design/drafts.h"

#include "design/room.h"
#include "geometry/density.h"
#include "runtime/task/copy.h"

#include <string.h>

struct draft {
    struct plan plan;
    struct attempts attempts;
    struct field *design;
};

/* A part on the finest grid. */
struct candidate {
    struct field *level_set, *cell;
    struct part_score score;
};

static int attempt_drafts(struct draft *draft)
{
    struct driver *driver = draft->attempts.driver;
    const struct driver finest = *driver;
    TRY(submit_resample(draft->design, driver->returned, draft->plan.grid.dim, draft->plan.space));
    driver_end(driver);
    driver->plan = &draft->plan;
    driver->returned = draft->design;
    const int status = make_attempts(&draft->attempts);
    driver_end(driver);
    driver->plan = finest.plan;
    driver->returned = finest.returned;
    driver->progress.step.kept = finest.progress.step.kept;
    memset(driver->struts, 0, sizeof driver->struts);
    return status;
}

/* Interpolation keeps the symmetry only to within rounding. */
static int symmetrize(struct field *level_set, const struct plan *plan)
{
    const struct constraint_options symmetry = {
        .space = DESIGN_ELEMENT, .symmetry = plan->constraints.symmetry, .volume_fraction = interval_at(NAN)};
    struct constraints *constraints = NULL;
    TRY(constraints_create(&constraints, field_context(level_set), &symmetry, &plan->grid, NULL));
    const int status = constraints_symmetrize(constraints, level_set);
    constraints_destroy(constraints);
    return status;
}

static int judge(struct candidate *candidate, const struct driver *driver)
{
    TRY(symmetrize(candidate->level_set, driver->plan));
    return score_part(&candidate->score, driver->plan, candidate->level_set, candidate->cell, NULL,
                      &driver->result->costs);
}

static int improve(struct attempts *attempts, const struct candidate *candidate)
{
    struct driver *driver = attempts->driver;
    const struct plan *plan = attempts->plan;
    bool fits = false;
    if (driver->progress.interrupted || plan->run.restart.finished ||
        driver->progress.step.iteration >= plan->run.max_iterations ||
        surface_needs_no_refining(plan, &candidate->score))
        return STARCELL_OK;
    TRY(room_for_last_stage(driver, &fits));
    if (!fits) {
        notice("memory has no room for steps on the finest grid, so the part is the draft's, interpolated");
        return STARCELL_OK;
    }
    TRY(run_last_stage(attempts, (struct given_part){candidate->level_set, &candidate->score},
                       plan->run.max_iterations));
    return keep_drivers_if_better(attempts);
}

/* That of the draft, or else the one that the run starts from. */
static int enter_part(struct attempts *attempts, struct candidate *candidate, const struct draft *draft)
{
    const struct plan *plan = attempts->plan;
    TRY(draft ? submit_interpolation(candidate->level_set, draft->attempts.level_set, plan->grid.dim)
              : submit_copy(candidate->level_set, attempts->level_set));
    TRY(judge(candidate, attempts->driver));
    if (draft) {
        candidate->score.barrier = draft->attempts.score.barrier;
        candidate->score.bending = draft->attempts.score.bending;
    } else if (!earlier_part_competes(plan, &candidate->score)) {
        return STARCELL_OK;
    }
    TRY(keep_if_better(attempts, candidate->cell, candidate->level_set, &candidate->score));
    /* The steps that follow need the memory. */
    field_destroy(candidate->cell);
    candidate->cell = NULL;
    return draft || plan->run.first_stage == last_stage(attempts) ? improve(attempts, candidate) : STARCELL_OK;
}

static int take_over_part(struct attempts *attempts, const struct draft *draft)
{
    struct context *context = attempts->driver->context;
    struct candidate candidate = {0};
    int status = field_create_host(&candidate.level_set, context, &attempts->plan->grid);
    if (status == STARCELL_OK)
        status = field_create_host(&candidate.cell, context, &attempts->plan->grid);
    if (status == STARCELL_OK)
        status = enter_part(attempts, &candidate, draft);
    field_destroy(candidate.cell);
    field_destroy(candidate.level_set);
    return status;
}

/* A design that was interrupted before it became a part. */
static int take_over_design(struct attempts *attempts, const struct draft *draft)
{
    struct driver *driver = attempts->driver;
    bool fits = false;
    TRY(room_for_last_stage(driver, &fits));
    if (!fits) {
        notice("memory has no room to evaluate the unfinished design on the finest grid; its numbers are the draft's");
        attempts->score = draft->attempts.score;
        return submit_resample(driver->returned, draft->design, draft->plan.grid.dim, draft->plan.space);
    }
    TRY(begin_attempt(attempts, draft->design, false, last_stage(attempts)));
    TRY(keep_drivers_if_better(attempts));
    return evaluate_unfinished(attempts);
}

static int take_over_draft(struct attempts *attempts, const struct draft *draft)
{
    attempts->count = draft->attempts.count;
    if (attempts->kept.design && attempts->driver->progress.interrupted)
        return STARCELL_OK;
    return draft->attempts.kept.design ? take_over_part(attempts, draft) : take_over_design(attempts, draft);
}

int attempt_by_drafts(struct attempts *attempts)
{
    struct driver *driver = attempts->driver;
    if (attempts->starts_from_part) {
        TRY(take_over_part(attempts, NULL));
        attempts->count = attempts->plan->run.first_stage == last_stage(attempts);
    }
    if (!wants_attempt(attempts))
        return STARCELL_OK;
    struct draft draft = {.plan = plan_draft(attempts->plan)};
    draft.attempts = (struct attempts){.driver = driver, .plan = &draft.plan};
    int status = field_create_host(&draft.design, driver->context, &draft.plan.grid);
    if (status == STARCELL_OK)
        status = field_create_host(&draft.attempts.level_set, driver->context, &draft.plan.grid);
    if (status == STARCELL_OK)
        status = attempt_drafts(&draft);
    if (status == STARCELL_OK)
        status = take_over_draft(attempts, &draft);
    field_destroy(draft.attempts.level_set);
    field_destroy(draft.design);
    return status;
}
