#include "design/driver.h"

#include "codelets/design/density.h"
#include "design/goal.h"
#include "design/part.h"
#include "design/patterns.h"
#include "design/thicken.h"
#include "geometry/density.h"

#include <math.h>

/* Cavities are looked for whenever half of a stage's steps are spent, but no more often than this. */
enum { FEWEST_BETWEEN_DRAININGS = 10 };
/* A run too short for these has not yet shaped its design, and thickening would fill the cell. */
enum { FEWEST_AFTER_THICKENING = 8 };
/* The steps over which a search's progress is judged. */
enum { WINDOW = 10 };
/* The steps in a round of the surface stage. The defect goes stale as the surface moves, and few steps in all should
 * still make several rounds. */
enum { LONGEST_ROUND = 60, SHORTEST_ROUND = 10 };

struct driver driver_of(struct context *context, const struct plan *plan, const struct design_request *request,
                        struct design_result *result)
{
    const struct stages *stages = &plan->run.stages;
    const enum problem_use use = stages->at[0].search.method->uses_products ? USE_HESSIAN : USE_GRADIENT;
    struct driver driver = {.context = context,
                            .plan = plan,
                            .result = result,
                            .progress = {request->observer, request->closure, .step.stage_count = stages->count},
                            .stages = *stages,
                            .options = plan_model(plan, use, &result->costs),
                            .max_iterations = plan->run.max_iterations,
                            .lacks_room = request->room.lacks_room};
    driver.options.problem.reports[ELASTICITY] = driver.options.problem.reports[CONDUCTION] = false;
    driver.options.problem.most_solves = request->room.most_solves;
    driver.options.masks = request->masks;
    driver.options.constrained = true;
    driver.options.projects = plan->run.printable;
    return driver;
}

static const struct stage *current_stage(const struct driver *driver)
{
    return &driver->stages.at[driver->progress.step.stage];
}

static int create_model(struct driver *driver, struct model_options *options)
{
    if (!any_strut(driver->struts))
        return model_create(&driver->model, driver->context, options);
    const struct plan *plan = driver->plan;
    struct field *masks = NULL;
    int status = field_create_host(&masks, driver->context, &plan->grid);
    if (status == STARCELL_OK)
        status = pattern_struts(masks, options->masks, &plan->grid, feature_on(&plan->feature, &plan->grid).thickness,
                                driver->struts);
    options->masks = masks;
    if (status == STARCELL_OK)
        status = model_create(&driver->model, driver->context, options);
    field_destroy(masks);
    return status;
}

static bool is_finest(const struct driver *driver, const struct grid *grid)
{
    return grid_points(grid) == grid_points(&driver->plan->grid);
}

static bool searches_on_device(const struct driver *driver, const struct grid *grid)
{
    const enum search_site site = driver->plan->run.site;
    if (site != SITE_AUTOMATIC)
        return site == SITE_DEVICE;
    return context_has_gpu(driver->context) && !(driver->lacks_room && is_finest(driver, grid));
}

/* The caller has taken over or destroyed the earlier model and fields. */
static int open_grid(struct driver *driver)
{
    const double start = clock_seconds();
    const struct stage *stage = current_stage(driver);
    struct model_options options = driver->options;
    options.problem.grid = stage->grid;
    options.site = (struct site_kind){.on_device = searches_on_device(driver, &stage->grid), .folded = true};
    if (options.projects)
        options.feature = feature_on(&driver->plan->feature, &stage->grid);
    TRY(create_model(driver, &options));
    model_set_terms(driver->model, &stage->terms);
    if (options.projects)
        TRY(model_field(driver->model, &driver->density));
    if (options.projects && site_is_apart(&driver->model->site))
        TRY(site_field(&driver->model->site, &driver->latest));
    if (!options.projects && is_finest(driver, &stage->grid))
        driver->design = driver->returned;
    else
        TRY(model_field(driver->model, &driver->design));
    driver->result->setup_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

void driver_end(struct driver *driver)
{
    if (driver->design != driver->returned)
        field_destroy(driver->design);
    field_destroy(driver->density);
    field_destroy(driver->latest);
    field_destroy(driver->level_set);
    model_destroy(driver->model);
    driver->design = driver->density = driver->latest = driver->level_set = NULL;
    driver->model = NULL;
}

int driver_begin(struct driver *driver, int stage)
{
    driver_end(driver);
    driver->progress.step.stage = stage;
    return open_grid(driver);
}

static int refine(const struct driver *driver, struct field *fine, const struct field *coarse, double sharpening)
{
    TRY(submit_resample(fine, coarse, driver->plan->grid.dim, driver->plan->space));
    if (sharpening > 1)
        TRY(submit_sharpen(fine, sharpening));
    return constraints_enforce(driver->model->constraints, fine);
}

/* Stages on one grid share their model, with its solutions and its pins. */
static int move_to_stage(struct driver *driver, int index)
{
    const struct stage *from = current_stage(driver), *to = &driver->stages.at[index];
    driver->progress.step.stage = index;
    if (grid_points(&from->grid) == grid_points(&to->grid)) {
        model_set_terms(driver->model, &to->terms);
        if (to->starts_cold)
            problem_forget_solutions(driver->model->problem);
        return STARCELL_OK;
    }
    struct field *design = driver->design, *density = driver->density;
    driver->design = driver->density = NULL;
    driver_end(driver);
    int status = open_grid(driver);
    if (status == STARCELL_OK)
        status = refine(driver, driver->design, design, stage_sharpening(from, to));
    if (status == STARCELL_OK && density)
        status = refine(driver, driver->density, density, 1);
    field_destroy(density);
    field_destroy(design);
    return status;
}

static int evaluate_model(void *model, const struct field *design, double tolerance, struct evaluation *result)
{
    return model_evaluate(model, design, tolerance, result);
}

static int differentiate_model(void *model, struct field *gradient)
{
    return model_gradient(model, gradient);
}

static int multiply_model(void *model, const struct field *design, const struct field *direction, double tolerance,
                          struct field *product, struct solve_report *solves)
{
    return model_hessian_product(model, design, direction, tolerance, product, solves);
}

/* What the driver keeps of one search's steps. */
struct watch {
    struct driver *driver;
    int steps;
    bool has_latest;           /* the driver's `latest` is newer than its density */
    double objectives[WINDOW]; /* the last ones, in a ring */
};

static bool has_slowed(struct watch *watch, double objective)
{
    double *earlier = &watch->objectives[watch->steps % WINDOW];
    const double least_fall = goal_least_fall(&watch->driver->plan->target, objective, !watch->driver->surface);
    const bool slow = watch->steps++ >= WINDOW && *earlier - objective < least_fall;
    *earlier = objective;
    return slow;
}

static int observe(const struct optimize_step *step, bool *stop, void *closure)
{
    struct watch *watch = closure;
    struct driver *driver = watch->driver;
    if (driver->density) {
        watch->has_latest = driver->latest && !driver->surface;
        struct field *density = watch->has_latest ? driver->latest : driver->density;
        TRY(driver->surface ? surface_stage_voxels(driver->surface, density) : model_density(driver->model, density));
        driver->progress.step.design = density;
    }
    TRY(progress_report(&driver->progress));
    *stop = driver->progress.interrupted ||
            (driver->surface && surface_stage_is_settled(driver->surface, watch->steps + 1, &step->evaluation)) ||
            (current_stage(driver)->ends_when_slow && has_slowed(watch, step->evaluation.objective));
    return STARCELL_OK;
}

static struct search search_of(struct driver *driver)
{
    const struct stage *stage = current_stage(driver);
    struct model *model = driver->model;
    /* A projection changes the scale of the steps, so the regularisation's curvature says nothing of them. */
    const double curvature = driver->options.projects ? 0 : regularization_diagonal(&model->energy);
    return (struct search){
        .options = &stage->search,
        .objective = {evaluate_model, differentiate_model, multiply_model, model, &model->site.grid, curvature},
        .constraints = model->constraints,
        .step = &driver->progress.step};
}

static int search_until(struct driver *driver, int last_iteration)
{
    struct progress *progress = &driver->progress;
    const bool was_interrupted = progress->interrupted;
    struct watch watch = {.driver = driver};
    driver->search = search_of(driver);
    driver->search.last_iteration = was_interrupted ? progress->step.iteration : last_iteration;
    driver->search.observer = observe;
    driver->search.closure = &watch;
    struct field *variables = NULL;
    TRY(model_place(driver->model, driver->design, &variables));
    TRY(search_run(&driver->search, variables));
    TRY(site_download(&driver->model->site, driver->design, variables));
    if (watch.has_latest)
        TRY(site_download(&driver->model->site, driver->density, driver->latest));
    driver->result->costs.gradient_seconds += driver->search.gradient_seconds;
    /* A final search that converges in the very step in which it is asked to stop has finished. */
    progress->interrupted = was_interrupted || (progress->interrupted && driver->search.ending == ENDED_BY_OBSERVER);
    return STARCELL_OK;
}

/* Searches in turns with the removal of cavities, until a design that has been evaluated has none. */
static int search_and_drain(struct driver *driver, int last_iteration)
{
    const struct progress *progress = &driver->progress;
    for (bool goes_on = true; goes_on;) {
        const int left = last_iteration - progress->step.iteration;
        TRY(search_until(driver, last_iteration - (left < 2 * FEWEST_BETWEEN_DRAININGS ? 0 : left / 2)));
        TRY(constraints_open_pores(driver->model->constraints, driver->design, current_stage(driver)->channel_diameter,
                                   &goes_on));
        goes_on = goes_on || (driver->search.ending == ENDED_BY_LIMIT && !progress->interrupted &&
                              progress->step.iteration < last_iteration);
    }
    return STARCELL_OK;
}

static int move_surface(struct driver *driver, int last_iteration)
{
    struct surface_stage *surface = driver->surface;
    struct progress *progress = &driver->progress;
    TRY(driver->given_part.level_set
            ? surface_stage_resume(surface, driver->given_part, progress->step.iteration == last_iteration)
            : surface_stage_start(surface));
    progress->step.level_set = surface_level_set(&surface->maps);
    while (!surface->finished) {
        const int left = last_iteration - progress->step.iteration;
        const int steps = (int)fmin(fmin(left, LONGEST_ROUND), fmax(left / 2.0, SHORTEST_ROUND));
        TRY(search_until(driver, progress->step.iteration + steps));
        /* Measuring takes time, which an interrupted run spends only if it has no part yet. */
        if (progress->interrupted && progress->step.kept)
            return STARCELL_OK;
        TRY(surface_stage_end_round(surface, &driver->search.here.value,
                                    progress->interrupted || progress->step.iteration == last_iteration));
    }
    return STARCELL_OK;
}

static int allocate_search(struct driver *driver)
{
    struct search search = search_of(driver);
    struct field *variables = NULL;
    TRY(model_place(driver->model, driver->design, &variables));
    /* On several ranks, symmetry keeps copies of their planes. */
    TRY(constraints_symmetrize(driver->model->constraints, driver->design));
    TRY(constraints_symmetrize(driver->model->constraints, variables));
    return search_allocate(&search, variables);
}

static int allocate_surface(struct driver *driver, int last_iteration)
{
    (void)last_iteration;
    TRY(allocate_search(driver));
    return part_allocate(driver->context, driver->plan);
}

static int with_surface(struct driver *driver, int (*work)(struct driver *driver, int last_iteration),
                        int last_iteration)
{
    struct surface_stage surface;
    TRY(model_field(driver->model, &driver->level_set));
    const struct surface_request request = {.plan = driver->plan,
                                            .model = driver->model,
                                            .masks = driver->options.masks,
                                            .tolerance = current_stage(driver)->search.solves.first,
                                            .design = driver->design,
                                            .level_set = driver->level_set,
                                            .cell = driver->density,
                                            .score = &driver->score};
    driver->surface = &surface;
    int status = surface_stage_create(&surface, &request);
    if (status == STARCELL_OK)
        status = work(driver, last_iteration);
    surface_stage_destroy(&surface);
    driver->surface = NULL;
    driver->progress.step.level_set = NULL;
    if (!surface.finished) {
        field_destroy(driver->level_set);
        driver->level_set = NULL;
    }
    return status;
}

int driver_allocate_stage(struct driver *driver)
{
    if (current_stage(driver)->kind == STAGE_SURFACE)
        return with_surface(driver, allocate_surface, 0);
    return allocate_search(driver);
}

static int drain_density(struct driver *driver)
{
    struct constraints *constraints = driver->model->constraints;
    bool changed = false;
    TRY(constraints_symmetrize(constraints, driver->density));
    TRY(constraints_open_pores(constraints, driver->density, current_stage(driver)->channel_diameter, &changed));
    return constraints_pin(constraints, driver->design);
}

static int steps_for(const struct stage *stage, int left)
{
    const double share = stage->share * left, rounding = 1e-9; /* so that a third of three steps is one */
    return (int)fmin(stage->rounds_up ? ceil(share - rounding) : floor(share + rounding), stage->most_steps);
}

int driver_run_stage(struct driver *driver)
{
    const struct stage *stage = current_stage(driver);
    struct optimize_step *step = &driver->progress.step;
    const int steps = steps_for(stage, driver->max_iterations - step->iteration), last = step->iteration + steps;
    const enum draining draining = driver->plan->constraints.open_pores ? stage->draining : DRAIN_NEVER;
    step->grid = &stage->grid;
    step->sharpening = stage_sharpening(stage, &driver->stages.at[driver->stages.count - 1]);
    if (draining == DRAIN_FIRST && !driver->given_part.level_set)
        TRY(drain_density(driver));
    if (steps == 0 && stage->optional)
        return STARCELL_OK;
    if (stage->thickens && steps >= FEWEST_AFTER_THICKENING) {
        if (driver->options.masks || any_strut(driver->struts))
            TRY(connect_fixed_solid(driver->model, driver->design));
        TRY(thicken(driver->model, driver->design));
    }
    if (stage->kind == STAGE_SEARCH)
        return draining == DRAIN_BETWEEN_STEPS ? search_and_drain(driver, last) : search_until(driver, last);
    return with_surface(driver, move_surface, last);
}

int driver_run_unless(struct driver *driver, driver_question *gives_up, void *closure)
{
    const struct progress *progress = &driver->progress;
    const int last = driver->stages.count - 1;
    for (;;) {
        /* After an interruption a final search takes no step, but still evaluates the design. */
        if (!progress->interrupted || current_stage(driver)->search.final)
            TRY(driver_run_stage(driver));
        if (progress->step.stage == last || (!progress->interrupted && gives_up && gives_up(driver, closure)))
            return STARCELL_OK;
        TRY(move_to_stage(driver, progress->interrupted ? last : progress->step.stage + 1));
    }
}

int driver_run(struct driver *driver)
{
    return driver_run_unless(driver, NULL, NULL);
}
