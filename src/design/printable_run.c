/* A printable run, and what it concludes from its attempts. */
#include "design/attempts.h"

#include "design/drafts.h"

#include <math.h>

static void conclude(const struct attempts *attempts, struct design_result *result)
{
    const double fraction = result->evaluation.volume_fraction;
    const struct run_plan *run = &attempts->plan->run;
    const bool tried_enough = run->attempts == 0 && attempts->count > ATTEMPTS;
    const bool cut_short = !run->restart.finished && !has_steps_left(attempts) && !tried_enough;
    result->gamma = NAN;
    result->flaw = attempts->score.flaw;
    result->widths = attempts->score.widths;
    result->converged = best_grade(attempts) >= (cut_short ? GRADE_GOOD : GRADE_TOLERABLE);
    if (result->converged) {
        result->status = DESIGN_CONVERGED;
        result->message = "CONVERGENCE: THE PART MEETS THE GOAL";
    } else if (cut_short) {
        result->status = DESIGN_ITERATION_LIMIT;
        result->message = LIMIT_MESSAGE;
    } else {
        result->status = fraction > 0 && fraction < 1 ? DESIGN_STALLED : DESIGN_COLLAPSED;
        result->message = result->flaw == FLAW_THIN   ? "NO CONVERGENCE: A WALL OR GAP IS BELOW ITS LIMIT"
                          : result->flaw == FLAW_WEAK ? "NO CONVERGENCE: THE YIELD FACTOR IS BELOW THE SAFETY FACTOR"
                                                      : "NO CONVERGENCE: NO ATTEMPT MET THE GOAL";
    }
}

static int attempt_and_conclude(struct attempts *attempts)
{
    struct driver *driver = attempts->driver;
    TRY(attempts->plan->run.drafts ? attempt_by_drafts(attempts) : make_attempts(attempts));
    driver->result->is_part = attempts->kept.design;
    driver->result->evaluation = attempts->score.value;
    conclude(attempts, driver->result);
    return STARCELL_OK;
}

int attempt_printable(struct driver *driver, const struct design_request *request)
{
    struct attempts attempts = {.driver = driver,
                                .plan = driver->plan,
                                .level_set = request->level_set,
                                .starts_from_part = request->starts_from_part};
    const int status = attempt_and_conclude(&attempts);
    driver->progress.step.kept = NULL;
    return status;
}
