#include "design/printable_attempts.h"

#include "codelets/vector/vector.h"
#include "design/patterns.h"
#include "geometry/density.h"
#include "runtime/task/copy.h"

#include <math.h>
#include <string.h>

/* A maximum may have no goal within reach, and then takes all of its attempts. */
enum { ATTEMPTS_FOR_MAXIMUM = 3, ATTEMPTS_ON_SMALL_GRID = 10, SMALL_GRID_POINTS = 1 << 15 };
enum { CANDIDATE_STRIDE = 1009, MOST_CANDIDATES = 8 };
/* With more contrast the first stage keeps too much of the noise. */
static const double START_DEVIATION = 0.2;
/* Under a prescribed ratio, the start of this attempt and of later ones has this share of the best cell in it. */
enum { FIRST_HEIR = 3 };
static const double INHERITANCE = 0.2;
/* Of the tensor, after the coarsest grid. Attempts that go on to meet their target have less than half of this. */
static const double HOPELESS_ERROR = 0.06;

/* Such a maximum has many local ones. The best have several hinges side by side, which grow from a fine start. */
static bool prescribes_ratio(const struct plan *plan)
{
    return plan->target.maximum.quantity != MAXIMIZE_NOTHING && !isnan(plan->target.maximum.poisson_ratio);
}

static enum purpose purpose_of(const struct plan *plan)
{
    return prescribes_ratio(plan) ? FOR_RATIO : target_concerns_stress(&plan->target) ? FOR_STRESS : FOR_TENSOR;
}

static bool is_small(const struct plan *plan)
{
    return grid_points(&plan->grid) < SMALL_GRID_POINTS;
}

static int steps_left(const struct attempts *attempts)
{
    return attempts->plan->run.max_iterations - attempts->driver->progress.step.iteration;
}

static int steps_of_attempt(const struct stages *stages)
{
    int steps = 0;
    for (int s = 0; s < stages->count; s++)
        steps += stages->at[s].most_steps;
    return steps;
}

static int most_attempts(const struct plan *plan)
{
    if (plan->run.attempts > 0)
        return plan->run.attempts;
    if (plan->target.maximum.quantity != MAXIMIZE_NOTHING && !prescribes_ratio(plan))
        return ATTEMPTS_FOR_MAXIMUM;
    return is_small(plan) ? ATTEMPTS_ON_SMALL_GRID : ATTEMPTS;
}

bool has_steps_left(const struct attempts *attempts)
{
    return 3 * steps_left(attempts) >= steps_of_attempt(&attempts->plan->run.stages);
}

/* A design that the user has supplied is not given up for a random one. */
static bool may_start_anew(const struct attempts *attempts)
{
    const struct plan *plan = attempts->plan;
    return attempts->count < most_attempts(plan) && has_steps_left(attempts) &&
           (plan->start.kind != START_FILE || plan->run.restart.resumes);
}

int keep_if_better(struct attempts *attempts, const struct field *density, const struct field *level_set,
                   const struct part_score *score)
{
    struct driver *driver = attempts->driver;
    if (attempts->kept.design && !(level_set && score_is_better(score, &attempts->score)))
        return STARCELL_OK;
    attempts->score = *score;
    if (level_set) {
        TRY(submit_copy(attempts->level_set, level_set));
        attempts->kept = (struct optimize_step){.stage = last_stage(attempts),
                                                .stage_count = driver->progress.step.stage_count,
                                                .grid = &attempts->plan->grid,
                                                .design = driver->returned,
                                                .level_set = attempts->level_set,
                                                .evaluation = attempts->score.value};
        if (!driver->progress.step.kept)
            driver->progress.step.kept = &attempts->kept;
    }
    return submit_copy(driver->returned, density);
}

int keep_drivers_if_better(struct attempts *attempts)
{
    const struct driver *driver = attempts->driver;
    return keep_if_better(attempts, driver->density, driver->level_set, &driver->score);
}

int begin_attempt(struct attempts *attempts, const struct field *start, bool random, int stage)
{
    struct driver *driver = attempts->driver;
    const struct plan *plan = attempts->plan;
    driver->stages = plan->run.stages;
    printable_stages_vary(&driver->stages, attempts->count, purpose_of(plan));
    TRY(driver_begin(driver, stage));
    TRY(submit_resample(driver->design, start, plan->grid.dim, plan->space));
    if (random) {
        TRY(constraints_symmetrize(driver->model->constraints, driver->design));
        TRY(density_set_spread(driver->design, (struct density_spread){plan->start.mean, START_DEVIATION}));
    }
    TRY(constraints_enforce(driver->model->constraints, driver->design));
    return submit_copy(driver->density, driver->design);
}

static int finish(struct attempts *attempts, driver_question *gives_up)
{
    attempts->count++;
    TRY(driver_run_unless(attempts->driver, gives_up, attempts));
    return attempts->driver->progress.step.stage == last_stage(attempts) ? keep_drivers_if_better(attempts)
                                                                         : STARCELL_OK;
}

int run_last_stage(struct attempts *attempts, struct given_part part, int max_iterations)
{
    struct driver *driver = attempts->driver;
    TRY(begin_attempt(attempts, driver->returned, false, last_stage(attempts)));
    driver->given_part = part;
    driver->max_iterations = max_iterations;
    const int status = driver_run(driver);
    driver->given_part = (struct given_part){0};
    driver->max_iterations = attempts->plan->run.max_iterations;
    return status;
}

static struct given_part part_of_start(const struct attempts *attempts)
{
    return (struct given_part){attempts->starts_from_part ? attempts->level_set : NULL, NULL};
}

bool earlier_part_competes(const struct plan *plan, const struct part_score *score)
{
    return plan->run.restart.resumes || score->grade > GRADE_MISSED;
}

static int keep_earlier_part(struct attempts *attempts)
{
    TRY(run_last_stage(attempts, part_of_start(attempts), 0));
    return earlier_part_competes(attempts->plan, &attempts->driver->score) ? keep_drivers_if_better(attempts)
                                                                           : STARCELL_OK;
}

/* Asked after each stage. Finer grids cost most, and seldom mend what the coarsest has left far from the target. */
static bool is_hopeless(struct driver *driver, void *closure)
{
    const struct attempts *attempts = closure;
    const struct stage *stages = driver->stages.at, *now = stages + driver->progress.step.stage;
    const size_t coarsest = grid_points(&stages[0].grid);
    const bool leaves_coarsest = grid_points(&now->grid) == coarsest && grid_points(&now[1].grid) > coarsest;
    return leaves_coarsest && may_start_anew(attempts) &&
           target_worst_error(&attempts->plan->target, driver->search.here.value.tensors) > HOPELESS_ERROR;
}

/* Lets a part that the run starts from compete. A run that resumes in the last stage makes that its first attempt. */
static int take_over_start(struct attempts *attempts)
{
    const struct run_plan *run = &attempts->plan->run;
    if (run->first_stage < last_stage(attempts))
        return attempts->starts_from_part && run->single_pore_attempt != 0 ? keep_earlier_part(attempts) : STARCELL_OK;
    TRY(run_last_stage(attempts, part_of_start(attempts), run->restart.finished ? 0 : run->max_iterations));
    attempts->count++;
    return keep_drivers_if_better(attempts);
}

static int attempt_from_given_start(struct attempts *attempts)
{
    const struct plan *plan = attempts->plan;
    struct field *start = attempts->driver->returned;
    if (plan->run.single_pore_attempt == 0)
        TRY(pattern_single_pore(start, &plan->grid));
    const bool random = start_is_random(&plan->start);
    TRY(begin_attempt(attempts, start, random, plan->run.first_stage));
    /* Only the first attempt is given up, so that a target out of reach still gets a part. */
    return finish(attempts, random && !is_small(plan) ? is_hopeless : NULL);
}

static int write_new_start(const struct attempts *attempts, int candidate, struct field *start)
{
    const struct plan *plan = attempts->plan;
    if (attempts->count == plan->run.single_pore_attempt)
        return pattern_single_pore(start, &plan->grid);
    struct start_options options = plan->start;
    options.kind = START_FILTERED_RANDOM;
    options.seed = start_further_seed(options.seed, (uint64_t)attempts->count + (uint64_t)candidate * CANDIDATE_STRIDE);
    /* Stiff auxetic and symmetric cells need a finer pattern. */
    options.correlation_length /=
        (attempts->count % 2 && purpose_of(plan) != FOR_STRESS ? 2 : 1) * (prescribes_ratio(plan) ? 2 : 1);
    TRY(start_generate(start, &plan->grid, &options));
    if (!prescribes_ratio(plan) || attempts->count < FIRST_HEIR)
        return STARCELL_OK;
    TRY(density_set_spread(start, (struct density_spread){0.5, START_DEVIATION}));
    return submit_vector_combine(start, 1 - INHERITANCE, start, INHERITANCE, attempts->driver->returned, NULL);
}

static int begin_anew(struct attempts *attempts, int candidate)
{
    struct driver *driver = attempts->driver;
    struct field *start = NULL;
    driver_end(driver);
    TRY(field_create_host(&start, driver->context, &attempts->plan->grid));
    int status = write_new_start(attempts, candidate, start);
    if (status == STARCELL_OK)
        status = begin_attempt(attempts, start, true, 0);
    field_destroy(start);
    return status;
}

/* As many starts as cost about one stage on the finest grid, and as the steps allow. The first stage says
 * little of a maximum, which gains most from grey hinges that no part can keep, and of the peak stress. */
static int candidate_count(const struct attempts *attempts)
{
    const struct run_plan *run = &attempts->plan->run;
    const struct stage *first = &run->stages.at[0];
    const double cheap = (double)grid_points(&attempts->plan->grid) / (double)grid_points(&first->grid);
    const int affordable = (steps_left(attempts) - steps_of_attempt(&run->stages)) / first->most_steps;
    const bool maximizes = attempts->plan->target.maximum.quantity != MAXIMIZE_NOTHING;
    return maximizes || purpose_of(attempts->plan) == FOR_STRESS ? 1
                                                                 : (int)fmin(fmin(cheap, affordable), MOST_CANDIDATES);
}

/* The objective after the first stage foretells how an attempt will end. `best` receives the design with the least. */
static int screen_starts(struct attempts *attempts, int candidates, struct field *best)
{
    struct driver *driver = attempts->driver;
    double least = INFINITY;
    for (int candidate = 0; candidate < candidates; candidate++) {
        TRY(begin_anew(attempts, candidate));
        TRY(driver_run_stage(driver));
        if (driver->progress.interrupted)
            return STARCELL_OK;
        if (driver->search.here.value.objective < least) {
            least = driver->search.here.value.objective;
            TRY(submit_copy(best, driver->design));
        }
    }
    return begin_attempt(attempts, best, false, 0);
}

static int attempt_from_new_start(struct attempts *attempts)
{
    struct driver *driver = attempts->driver;
    /* Straight bars forbid some targets, so every other attempt tries again without them. */
    for (int axis = 0; axis < 3; axis++)
        driver->struts[axis] = attempts->struts[axis] && attempts->count % 2 == 0;
    const int candidates = candidate_count(attempts);
    if (candidates < 2) {
        TRY(begin_anew(attempts, 0));
        return finish(attempts, NULL);
    }
    struct field *best = NULL;
    TRY(field_create_host(&best, driver->context, &attempts->plan->run.stages.at[0].grid));
    const int status = screen_starts(attempts, candidates, best);
    field_destroy(best);
    TRY(status);
    return driver->progress.interrupted && attempts->kept.design ? STARCELL_OK : finish(attempts, NULL);
}

/* Returns whether the best cell fails to percolate along an axis that had no strut yet. */
static bool add_struts(struct attempts *attempts)
{
    const struct plan *plan = attempts->plan;
    if (attempts->score.flaw != FLAW_PERCOLATION || isnan(plan->feature.minimum_gap) ||
        attempts->count == plan->run.attempts)
        return false;
    const bool everywhere = any_strut(attempts->struts) || plan->constraints.symmetry == SYMMETRY_CUBIC;
    bool added = false;
    for (int axis = 0; axis < plan->grid.dim; axis++)
        if (!attempts->struts[axis] && (everywhere || !attempts->score.percolates[axis]))
            added = attempts->struts[axis] = true;
    return added;
}

static int attempt_with_struts(struct attempts *attempts)
{
    memcpy(attempts->driver->struts, attempts->struts, sizeof attempts->struts);
    TRY(begin_attempt(attempts, attempts->driver->returned, false, 0));
    return finish(attempts, NULL);
}

enum grade best_grade(const struct attempts *attempts)
{
    const struct part_score *best = &attempts->score;
    return best->flaw == FLAW_NONE ? best->grade : GRADE_MISSED;
}

bool wants_attempt(const struct attempts *attempts)
{
    return attempts->count == 0 || (!attempts->driver->progress.interrupted && !attempts->plan->run.restart.finished &&
                                    best_grade(attempts) < GRADE_GOOD);
}

int make_attempts(struct attempts *attempts)
{
    TRY(take_over_start(attempts));
    if (attempts->count == 0)
        TRY(attempt_from_given_start(attempts));
    while (wants_attempt(attempts)) {
        /* One cell that falls apart may be bad luck. */
        if ((attempts->count > 1 || !may_start_anew(attempts)) && add_struts(attempts))
            TRY(attempt_with_struts(attempts));
        else if (may_start_anew(attempts))
            TRY(attempt_from_new_start(attempts));
        else
            break;
    }
    return evaluate_unfinished(attempts);
}

int evaluate_unfinished(struct attempts *attempts)
{
    const struct driver *driver = attempts->driver;
    const double tight = attempts->plan->run.stages.at[last_stage(attempts)].search.solves.tight;
    return attempts->kept.design
               ? STARCELL_OK
               : model_evaluate_from_host(driver->model, driver->returned, tight, &attempts->score.value);
}
