#include "settings/resolve.h"

#include "base/text.h"
#include "optimize/methods.h"
#include "settings/keys.h"
#include "settings/plan_target.h"

#include <math.h>
#include <stdlib.h>

/* A void ratio up to the usual one stands for empty space, and is at most this in a 0/1 cell. */
static const double EMPTY_VOID_RATIO = 1e-6;
/* Of a printable run. The correlation length is in edges of the cell. */
static const double PRINTABLE_EXPONENT = 3, PRINTABLE_ITERATIONS = 5000, PRINTABLE_CORRELATION = 0.05;
static const double ITERATIONS_PER_ATTEMPT = 1100;
/* Without a tolerance: the residual of the solves for derivatives, and the relative error of reported moduli. */
static const double USUAL_TOLERANCE = 1e-4, MODULI_ACCURACY = 1e-3;
/* The voxels from which a GPU repays its start against one core, in 2D and 3D: for one evaluation, and for a design. */
static const double GPU_PAYS_ONCE[] = {1 << 19, 1 << 17}, GPU_PAYS_IN_A_RUN[] = {1 << 14, 1 << 11};
/* On a larger grid even a few more iterations are a wait. */
enum { THOROUGH_POINTS = 1 << 21 };
/* A grey run compares several starts if its finest grid has so many times the points of its coarsest. */
enum { SCREENING_RATIO = 300 };
/* A grey run with fewer iterations to spend has no automatic coarse grids. */
enum { FEWEST_ITERATIONS = 20 };

static double given_or(double value, double automatic)
{
    return isnan(value) ? automatic : value;
}

static double residual_tolerance(const struct settings *settings)
{
    return given_or(settings->inner_solver.tolerance, USUAL_TOLERANCE);
}

static bool is_assigned(const struct settings *settings, const char *key)
{
    return settings_origin(settings, key) == ORIGIN_ASSIGNMENT;
}

static double emptied(double void_ratio)
{
    return void_ratio <= USUAL_VOID_RATIO ? fmin(void_ratio, EMPTY_VOID_RATIO) : void_ratio;
}

static double grey_void_ratio(const struct settings *settings)
{
    return given_or(settings->material.void_ratio, settings->material.phases.count > 0 ? 0 : USUAL_VOID_RATIO);
}

void settings_choose_void(struct settings *settings)
{
    if (isnan(settings->material.void_ratio))
        key_set_default(key_find("material.void_ratio"), settings); /* a null that was given is no choice */
    settings->material.void_ratio = grey_void_ratio(settings);
}

void settings_choose_yield(struct settings *settings)
{
    struct phases *phases = &settings->material.phases;
    int having = -1, lacking = -1;
    for (int p = phases->count - 1; p >= 0; p--) {
        struct phase_material *phase = &phases->at[p];
        if (phase_is_empty(phase))
            continue;
        phase->yield_strength = given_or(phase->yield_strength, settings->material.yield_strength);
        *(isnan(phase->yield_strength) ? &lacking : &having) = p;
    }
    if (having >= 0 && lacking >= 0 && settings->strength.stress.count > 0)
        notice("material.phases[%d] has a yield_strength, but material.phases[%d] has none; the yield factor leaves "
               "out every phase without one. material.yield_strength gives those a value",
               having, lacking);
}

double settings_thresholded_void_ratio(const struct settings *settings)
{
    const double void_ratio = settings->material.void_ratio;
    return is_assigned(settings, "material.void_ratio") && !isnan(void_ratio) ? void_ratio
                                                                              : emptied(grey_void_ratio(settings));
}

static struct feature_options feature_of(const struct settings *settings, const struct grid *grid)
{
    const double minimum = settings->constraints.minimum_feature;
    const double gap = given_or(settings->constraints.minimum_gap, minimum);
    const bool for_stress = settings->target.maximize == MAXIMIZE_STRENGTH || !isnan(settings->strength.safety_factor);
    const double automatic = isnan(gap)
                                 ? feature_default_diameter(grid, settings->constraints.volume_fraction, for_stress)
                                 : THINNEST_WALL * grid_largest_spacing(grid);
    return (struct feature_options){.finest = *grid,
                                    .minimum = minimum,
                                    .minimum_gap = gap,
                                    .diameter = given_or(minimum, automatic),
                                    .gap = given_or(gap, automatic)};
}

static double printable_correlation_length(const struct grid *grid)
{
    return PRINTABLE_CORRELATION * pow(grid_volume(grid), 1.0 / grid->dim);
}

/* `other` is the gap beside a wall, or the wall beside a gap. */
static int check_width(const char *key, double diameter, double other, const struct grid *grid)
{
    const double slack = 1 + 1e-9;
    for (int axis = 0; axis < grid->dim; axis++) {
        const double length = grid->length[axis], spacing = grid_spacing(grid, axis);
        const double most = fmax(length / 2, length - other);
        if (diameter >= other && diameter + other > slack * length)
            return fail(STARCELL_ERR_ARGUMENT,
                        "%s is %g, but a wall and a gap must fit into the cell, whose edge "
                        "along %c is %g; it must be at most %g",
                        key, diameter, "xyz"[axis], length, most);
        if (slack * diameter < THINNEST_WALL * spacing)
            return fail(STARCELL_ERR_ARGUMENT,
                        "%s is %g, which is %.3g voxels along %c and must be at least %g; "
                        "raise it to %g, or grid.nb_grid_pts to %.0f along that axis",
                        key, diameter, diameter / spacing, "xyz"[axis], THINNEST_WALL, THINNEST_WALL * spacing,
                        ceil(THINNEST_WALL * length / diameter / slack));
    }
    return STARCELL_OK;
}

/* A printable run's changes to its settings. */
struct replacement {
    struct settings *settings;
    const struct settings *earlier; /* NULL unless a printable run made the start */
    struct text given;              /* lists the changed values that the control file spelt out */
};

static bool is_inherited(const struct replacement *replacement, const struct key *key)
{
    return replacement->earlier && key_number(key, replacement->earlier) == key_number(key, replacement->settings);
}

/* Returns whether `value` is to stand in for the key's own. */
static bool overrules(struct replacement *replacement, const struct key *key, double value)
{
    const double own = key_number(key, replacement->settings);
    if (own == value || is_assigned(replacement->settings, key->path) || is_inherited(replacement, key))
        return false;
    if (settings_given(replacement->settings, key->path))
        text_add(&replacement->given, "%s%s = %g (not %g)", replacement->given.length ? ", " : "", key->path, value,
                 own);
    return true;
}

static void replace(struct replacement *replacement, const char *path, double value)
{
    if (overrules(replacement, key_find(path), value))
        key_set_number(key_find(path), replacement->settings, value);
}

static void replace_grey_values(struct settings *settings, const struct settings *earlier)
{
    const struct {
        const char *path;
        double value;
    } defaults[] = {{"material.simp_exponent", PRINTABLE_EXPONENT},
                    {"regularization.weight", 0},
                    {"optimizer.max_iterations",
                     fmax(PRINTABLE_ITERATIONS, ITERATIONS_PER_ATTEMPT * settings->optimizer.attempts)}};
    struct replacement replacement = {.settings = settings,
                                      .earlier = earlier && settings_printable(earlier) ? earlier : NULL};
    for (size_t d = 0; d < sizeof defaults / sizeof defaults[0]; d++)
        if (settings_at_default(settings, defaults[d].path))
            replace(&replacement, defaults[d].path, defaults[d].value);
    replace(&replacement, "material.void_ratio", emptied(settings->material.void_ratio));
    /* This key keeps its value, which also serves whoever homogenises the result. Turning adaptation off is how a run
     * records that its steps take it too. */
    const bool has_tolerance = !isnan(settings->inner_solver.tolerance);
    if (has_tolerance && is_assigned(settings, "inner_solver.tolerance"))
        settings->inner_solver.adaptive.enabled = false;
    if (has_tolerance && settings->inner_solver.adaptive.enabled)
        (void)overrules(&replacement, key_find("inner_solver.tolerance"), PRINTABLE_SOLVE_TOLERANCE);
    if (replacement.given.length && !replacement.given.failed)
        notice(
            "a printable run replaces values of the control file, and steps with %s; a value given with --set is kept",
            replacement.given.bytes);
    free(replacement.given.bytes);
}

int settings_choose_printable(struct settings *settings, const struct grid *grid, const struct settings *earlier)
{
    const struct feature_options feature = feature_of(settings, grid);
    TRY(check_width("constraints.minimum_feature", feature.minimum, feature.gap, grid));
    TRY(check_width("constraints.minimum_gap", settings->constraints.minimum_gap, feature.diameter, grid));
    if (settings->discretization.density == DESIGN_NODAL && settings_given(settings, "discretization.density"))
        notice("a printable run cannot honour discretization.density = \"nodal\": each voxel of a 0/1 cell is solid or "
               "void, so it uses \"element\"");
    settings->discretization.density = DESIGN_ELEMENT;
    replace_grey_values(settings, earlier);
    if (isnan(settings->regularization.interface_width))
        settings->regularization.interface_width = feature_on(&feature, grid).thickness;
    if (isnan(settings->initial_density.correlation_length) && settings_start_kind(settings) != START_FILE)
        settings->initial_density.correlation_length = printable_correlation_length(grid);
    return STARCELL_OK;
}

static struct material material_of(const struct settings *settings, int dim)
{
    const bool conducts = settings->target.conductivity.size > 0 || settings->target.maximize == MAXIMIZE_CONDUCTIVITY;
    const struct material solid = {.dim = dim,
                                   .plane = settings->material.plane,
                                   .young_modulus = settings->material.young_modulus,
                                   .poisson_ratio = settings->material.poisson_ratio,
                                   .conductivity = given_or(settings->material.conductivity, conducts ? 1 : NAN),
                                   .simp_exponent = settings->material.simp_exponent,
                                   .void_ratio = grey_void_ratio(settings),
                                   .yield_strength = settings->material.yield_strength};
    return settings->material.phases.count > 0 ? material_with_phases(solid, &settings->material.phases) : solid;
}

static struct regularization regularization_of(const struct settings *settings, const struct grid *grid)
{
    const enum design_space space = settings->discretization.density;
    return (struct regularization){
        .weight = settings->regularization.weight,
        .interface_width = given_or(settings->regularization.interface_width, grid_largest_spacing(grid)),
        .space = space,
        .element = settings->discretization.element,
        /* A design that is constant in each voxel is integrated exactly by the lumped sum. */
        .lumped = space == DESIGN_ELEMENT || settings->regularization.double_well == DOUBLE_WELL_LUMPED};
}

static struct start_options start_of(const struct settings *settings, double interface_width)
{
    const double own = settings->initial_density.volume_fraction;
    const struct interval allowed = settings->constraints.volume_fraction;
    const bool keeps_own = settings_chosen(settings, "initial_density.volume_fraction");
    return (struct start_options){.kind = settings_start_kind(settings),
                                  .uniform_density = own,
                                  .mean = keeps_own ? own : interval_clamp(allowed, own),
                                  .correlation_length =
                                      given_or(settings->initial_density.correlation_length, 3 * interface_width),
                                  .seed = (uint64_t)settings->initial_density.seed};
}

static struct solver_options solver_of(const struct settings *settings, const struct grid *grid)
{
    return (struct solver_options){.element = settings->discretization.element,
                                   .precision = settings->compute.precision,
                                   .tolerance = residual_tolerance(settings),
                                   .tensor_tolerance = given_or(settings->inner_solver.tolerance, SOLVE_FOR_MODULI),
                                   .accuracy = MODULI_ACCURACY,
                                   .thorough = grid_points(grid) <= THOROUGH_POINTS,
                                   .levels = settings->inner_solver.coarse_levels,
                                   .max_iterations = settings->inner_solver.max_iterations,
                                   .print_iterations = settings->inner_solver.print_iterations,
                                   .tiles = settings->compute.tiles == SETTINGS_AUTOMATIC ? 0 : settings->compute.tiles,
                                   .cubic = settings->constraints.symmetry == SYMMETRY_CUBIC,
                                   .keep_changes = settings->optimizer.trust_region.hessian_warm_start};
}

struct context_request settings_compute(const struct settings *settings, const struct grid *grid)
{
    struct context_request request = {.any_worker = settings->compute.placement == PLACEMENT_ANY,
                                      .voxels = grid_points(grid),
                                      .tiled = settings->compute.tiles != SETTINGS_AUTOMATIC};
    (void)parse_device(settings->compute.device, &request.device, &request.gpu_index); /* checked when it was set */
    return request;
}

struct context_request settings_run_compute(const struct settings *settings, const struct grid *grid)
{
    struct context_request request = settings_compute(settings, grid);
    request.gpu_pays_from = GPU_PAYS_IN_A_RUN[grid->dim - 2];
    return request;
}

void plan_resolve(struct plan *plan, const struct settings *settings, const struct grid *grid)
{
    *plan = (struct plan){.grid = *grid,
                          .space = settings->discretization.density,
                          .material = material_of(settings, grid->dim),
                          .thresholded_void_ratio = settings_thresholded_void_ratio(settings),
                          .regularization = regularization_of(settings, grid),
                          .constraints = {.space = settings->discretization.density,
                                          .element = settings->discretization.element,
                                          .symmetry = settings->constraints.symmetry,
                                          .volume_fraction = settings->constraints.volume_fraction,
                                          .stored_as_single = settings->compute.precision == PRECISION_SINGLE,
                                          .open_pores = settings->constraints.open_pores && grid->dim == 3},
                          .feature = feature_of(settings, grid),
                          .solver = solver_of(settings, grid),
                          .hessian_tolerance = settings->optimizer.trust_region.hessian_tolerance,
                          .compute = settings_compute(settings, grid),
                          .times_codelets = settings->timing.detailed,
                          .synchronizes = settings->timing.synchronize};
    plan->compute.gpu_pays_from = GPU_PAYS_ONCE[grid->dim - 2];
    plan->start = start_of(settings, plan->regularization.interface_width);
    plan_target(&plan->target, settings, &plan->material);
}

static struct solve_tolerances fixed_solves(const struct settings *settings, double tolerance)
{
    return (struct solve_tolerances){
        .first = tolerance, .least = tolerance, .tight = fmin(TIGHT_TOLERANCE, residual_tolerance(settings))};
}

static struct solve_tolerances adaptive_solves(const struct settings *settings, const struct search_options *search)
{
    const double minimum = settings->inner_solver.adaptive.minimum_tolerance;
    const double automatic =
        search->method->uses_products ? 1e-10 : search_least_tolerance(search, residual_tolerance(settings));
    struct solve_tolerances solves = fixed_solves(settings, settings->inner_solver.adaptive.initial_tolerance);
    solves.least = fmax(given_or(minimum, automatic), search->precision == PRECISION_SINGLE ? TIGHT_TOLERANCE : 0);
    solves.least_may_fall = isnan(minimum);
    solves.follow_gradient = search->method == &lbfgs_method ||
                             !settings_at_default(settings, "inner_solver.adaptive.forcing_exponent") ||
                             !settings_at_default(settings, "inner_solver.adaptive.stall_shrink") ||
                             !settings_at_default(settings, "inner_solver.adaptive.stall_relative_decrease");
    solves.forcing_exponent = settings->inner_solver.adaptive.forcing_exponent;
    solves.stall_shrink = settings->inner_solver.adaptive.stall_shrink;
    solves.stall_relative_decrease = settings->inner_solver.adaptive.stall_relative_decrease;
    return solves;
}

static struct search_options grey_search(const struct settings *settings, const struct plan *plan)
{
    const enum optimizer_method method = settings_method(settings);
    const bool single = plan->solver.precision == PRECISION_SINGLE;
    struct search_options search = {
        .method = method == METHOD_AUTOMATIC ? &smoothed_lbfgs_method
                  : method == METHOD_LBFGS   ? &lbfgs_method
                                             : &trust_region_method,
        .precision = plan->solver.precision,
        .gradient_tolerance = given_or(settings->optimizer.gradient_tolerance, single ? 25 : 2.5),
        .step_tolerance = settings->optimizer.step_tolerance,
        .smoothing_length = plan->regularization.interface_width,
        .trust_region = {settings->optimizer.trust_region.initial_radius, settings->optimizer.trust_region.max_radius,
                         settings->optimizer.trust_region.acceptance_threshold, plan->hessian_tolerance}};
    search.solves = settings->inner_solver.adaptive.enabled ? adaptive_solves(settings, &search)
                                                            : fixed_solves(settings, residual_tolerance(settings));
    return search;
}

static struct search_options printable_search(const struct settings *settings)
{
    const bool automatic = settings->inner_solver.adaptive.enabled;
    return (struct search_options){
        .method = &lbfgs_method,
        .precision = settings->compute.precision,
        .step_tolerance = settings->optimizer.step_tolerance,
        .solves = fixed_solves(settings, automatic ? PRINTABLE_SOLVE_TOLERANCE : residual_tolerance(settings))};
}

static bool takes_automatic_grids(const struct settings *settings, const struct plan *plan)
{
    const struct restart restart = plan->run.restart;
    if (plan->run.printable)
        return plan->start.kind != START_FILE || restart.resumes;
    const bool has_time = !restart.from_result && plan->run.max_iterations >= FEWEST_ITERATIONS;
    return settings_method(settings) == METHOD_AUTOMATIC && (has_time || (restart.resumes && restart.stages_left > 0));
}

static void plan_stages(struct plan *plan, const struct settings *settings)
{
    struct run_plan *run = &plan->run;
    const struct stage finest = {
        .grid = plan->grid,
        .terms = {.void_ratio = plan->material.void_ratio, .regularization = plan->regularization},
        .search = run->printable ? printable_search(settings) : grey_search(settings, plan)};
    const struct coarse_grids grids = {settings->optimizer.coarse_grids, takes_automatic_grids(settings, plan)};
    /* The surface stage needs masks on its own grid. */
    run->drafts = run->printable && grids.automatic && grids.asked == AUTOMATIC_COARSE_GRIDS && !run->has_masks &&
                  drafting_stages(&run->stages, &finest, &plan->feature);
    const int taken = run->drafts      ? 0
                      : run->printable ? printable_stages(&run->stages, &finest, grids, &plan->feature)
                                       : grey_stages(&run->stages, &finest, grids);
    if (taken < grids.asked)
        notice("optimizer.coarse_grids is %d, but only %d coarser grids keep %d points along an axis", grids.asked,
               taken, run->printable ? FEWEST_PRINTABLE_POINTS : FEWEST_GREY_POINTS);
    run->screens_starts = !run->printable && start_is_random(&plan->start) && grids.asked == AUTOMATIC_COARSE_GRIDS &&
                          grid_points(&plan->grid) >= SCREENING_RATIO * grid_points(&run->stages.at[0].grid);
    const int last = run->stages.count - 1;
    run->first_stage = run->restart.resumes && run->restart.stages_left < last ? last - run->restart.stages_left : 0;
}

/* Moduli and conductivity are greatest in simple cells with walls along the grid, which a random start seldom finds. A
 * start that the user has chosen goes first. */
static int single_pore_attempt(const struct settings *settings)
{
    if (settings->target.maximize == MAXIMIZE_NOTHING || settings->target.maximize == MAXIMIZE_AUXETICITY ||
        !isnan(settings->constraints.poisson_ratio))
        return -1;
    return settings_chosen(settings, "initial_density.source") ||
           !settings_at_default(settings, "initial_density.seed");
}

void plan_resolve_run(struct plan *plan, const struct settings *settings, const struct grid *grid,
                      struct restart restart)
{
    _Static_assert((int)AUTOMATIC_COARSE_GRIDS == SETTINGS_AUTOMATIC, "optimizer.coarse_grids is passed on as it is");
    plan_resolve(plan, settings, grid);
    struct run_plan *run = &plan->run;
    plan->compute = settings_run_compute(settings, grid);
    run->printable = settings_printable(settings);
    /* The result is judged as it would be printed, whatever void the search was given. */
    plan->thresholded_void_ratio = emptied(plan->material.void_ratio);
    run->max_iterations = settings->optimizer.max_iterations;
    run->attempts = settings->optimizer.attempts == SETTINGS_AUTOMATIC ? 0 : settings->optimizer.attempts;
    run->restart = restart;
    run->site = settings->compute.optimizer;
    run->has_masks = settings->constraints.solid_mask[0] || settings->constraints.void_mask[0];
    /* A start that breaks the constraints does not compete. */
    run->start_competes = plan->start.kind == START_FILE && !restart.resumes && !run->has_masks &&
                          settings->optimizer.coarse_grids == SETTINGS_AUTOMATIC &&
                          !constraints_bind(&plan->constraints);
    run->single_pore_attempt = single_pore_attempt(settings);
    if (run->printable)
        plan->start.correlation_length =
            given_or(settings->initial_density.correlation_length, printable_correlation_length(grid));
    plan_stages(plan, settings);
}
