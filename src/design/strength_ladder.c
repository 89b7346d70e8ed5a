/* Chooses the grids on which a cell's strength is solved, and joins their results. */
#include "design/strength_grid.h"

#include "geometry/sharp_edges.h"
#include "objective/concurrency.h"

/* The fit at the surface errs by up to this on any grid. */
static const double FIT_UNCERTAINTY = 0.05;
/* A finer grid follows while halving the spacing changes a peak by more, or the extrapolation a buckling factor. */
static const double PEAK_CHANGE = 0.04, BUCKLING_CORRECTION = 0.04;
/* A design has been fitted to its own grid, so a lesser rise is suspect there. */
static const double DESIGN_RISE = 0.02;
/* A peak that still grows so much on the last grid lies at a corner, where it would grow for ever. In 2D and 3D;
 * a fillet with a radius of 10 voxels stays below these. */
static const double CORNER_GROWTH[] = {0.1, 0.17};
/* Walls of a voxel or two are so much too stiff that their error follows no law. */
static const double MOST_CORRECTION = 0.25, LEAST_BUCKLING_UNCERTAINTY = 0.01;
/* The waves are searched on at least so many points. */
static const double SEARCH_POINTS = 1 << 14;

/* One grid with its own model. */
struct rung {
    struct context *context;
    struct model_options options;
    struct grid_analysis analysis;
    const struct part *part; /* or NULL, if there are voxels on that grid */
    const struct field *voxels;
    struct strength *strength; /* NULL in a dry run */
};

static int work_on(const struct rung *rung, struct model *model, struct field *shares)
{
    if (!rung->strength)
        return analyse_grid_allocate(&rung->analysis, model);
    if (rung->part)
        TRY(submit_part_shares(shares, rung->part, rung->options.problem.grid.dim));
    return analyse_grid(rung->strength, &rung->analysis, model, rung->part ? shares : rung->voxels);
}

static int with_model(void *closure)
{
    const struct rung *rung = closure;
    struct field *shares = NULL;
    struct model *model = NULL;
    int status = rung->part ? field_create_host(&shares, rung->context, &rung->options.problem.grid) : STARCELL_OK;
    if (status == STARCELL_OK)
        status = model_create(&model, rung->context, &rung->options);
    if (status == STARCELL_OK)
        status = work_on(rung, model, shares);
    model_destroy(model);
    field_destroy(shares);
    return status;
}

/* The usual void would add 4e-7 times the solid's modulus to a buckling stress, which is much for slender walls. */
static struct model_options for_request(struct model_options options, const struct strength_request *request)
{
    const double emptiest = 1e-9;
    options.problem.reports[CONDUCTION] = false;
    if (request->buckles && void_is_empty(&options.problem.material))
        options.terms.void_ratio = options.problem.material.void_ratio = fmin(options.terms.void_ratio, emptiest);
    return options;
}

static int solve_rung(struct strength *strength, struct rung rung)
{
    TRY(problem_fit_memory(rung.context, &rung.options.problem, with_model, &rung));
    rung.strength = strength;
    return with_model(&rung);
}

static bool fits(struct rung rung)
{
    return part_rung_is_allowed(&rung.options.problem.grid) &&
           context_check_need(rung.context, with_model, &rung, NULL) == STARCELL_OK;
}

/* A range of rungs. Rung r has 2^r times the first one's points along each axis. */
struct climb {
    int first, last;
    bool is_done;
};

/* A level set's own facets would show on a finer grid than its fourfold. */
static struct climb peak_climb(struct rung rung, const struct grid *grid)
{
    rung.options.problem.grid = part_rung(*grid, 2);
    if (rung.part->shares || !fits(rung))
        return (struct climb){-1, 0, false};
    if (rung.part->is_sharp)
        return (struct climb){1, 1, false};
    return (struct climb){0, grid->dim == 2 && rung.part->mesh ? 3 : 2, false};
}

static struct climb buckling_climb(const struct part *part, const struct grid *grid, bool is_wanted)
{
    struct climb climb = {-1, part->shares ? 0 : grid->dim == 2 ? 3 : 1, !is_wanted};
    while (climb.first + 1 < climb.last && ldexp((double)grid_points(grid), grid->dim * climb.first) < SEARCH_POINTS)
        climb.first++;
    return climb;
}

static bool is_on(const struct climb *climb, int level)
{
    return !climb->is_done && level >= climb->first && level <= climb->last;
}

/* What the rung before has found, by load. */
struct coarser {
    double peaks[MAX_STRESSES], factors[MAX_STRESSES];
};

/* Returns whether the peaks have settled. */
static bool judge_peaks(struct strength *strength, struct coarser *coarser, const struct part *part, bool is_first)
{
    const struct grid *grid = &strength->peak_grid;
    bool settled = !is_first;
    for (int load = 0; load < strength->count; load++) {
        struct load_strength *found = &strength->at[load];
        const double growth = is_first ? NAN : found->peak.von_mises / coarser->peaks[load] - 1;
        coarser->peaks[load] = found->peak.von_mises;
        const bool is_sharp =
            part->is_sharp || (part->mesh && mesh_has_sharp_edge_at(part->mesh, grid, found->peak.location));
        if (is_sharp || found->peak.is_unresolved || (part->has_corners && growth > CORNER_GROWTH[grid->dim - 2]))
            found->kind = PEAK_AT_CORNER;
        else
            found->uncertainty = FIT_UNCERTAINTY + fabs(growth);
        const bool converged = fabs(growth) <= PEAK_CHANGE && (part->has_corners || growth <= DESIGN_RISE);
        settled = settled && (found->yield_factor == 0 || ((is_sharp || converged) && !found->peak.is_unresolved));
    }
    return settled;
}

/* The voxels' error falls with the square of the spacing, and faster while walls span only a few. Halving the spacing
 * therefore counts as dividing it by 5, not 4. Returns whether the factors have settled. */
static bool judge_buckling(struct strength *strength, struct coarser *coarser, double ratio)
{
    bool settled = !isnan(ratio);
    for (int load = 0; load < strength->count; load++) {
        struct buckling *found = &strength->at[load].buckling;
        const double coarse = coarser->factors[load];
        coarser->factors[load] = found->rival_count > 0 ? 1 / found->rivals[0].softening : NAN;
        const double correction = (coarse / found->factor - 1) / (ratio * ratio);
        if (!isfinite(correction))
            continue;
        found->factor *= correction > 0 && correction <= MOST_CORRECTION ? 1 - correction : 1;
        found->uncertainty = fabs(correction) + LEAST_BUCKLING_UNCERTAINTY;
        settled = settled && fabs(correction) <= BUCKLING_CORRECTION;
    }
    return settled;
}

/* An axis with very few points is not coarsened, and has no part in the error. */
static double refinement_of(const struct grid *coarse, const struct grid *fine)
{
    double ratio = 1;
    for (int axis = 0; axis < fine->dim; axis++)
        ratio = fmax(ratio, (double)fine->n[axis] / coarse->n[axis]);
    return ratio;
}

int strength_of_part(struct strength *strength, const struct strength_request *request, struct context *context,
                     const struct part *part)
{
    const struct grid first = part_first_rung(&request->plan->grid, part);
    struct rung rung = {context,
                        for_request(part_model(request->plan, request->costs), request),
                        {request, .smooth = true},
                        .part = part};
    struct climb peaks = peak_climb(rung, &first), buckling = buckling_climb(part, &first, request->buckles);
    struct coarser coarser = {{0}, {0}};
    rung.options.problem.solver.thorough = false;
    for (int axis = 0; axis < first.dim; axis++)
        rung.options.problem.solver.cut[axis] = part->cut[axis];
    for (int level = -1; level <= peaks.last || level <= buckling.last; level++) {
        const struct grid before = strength->buckling_grid,
                          grid = rung.options.problem.grid = part_rung(first, ldexp(1, level));
        rung.analysis.peaks = is_on(&peaks, level);
        rung.analysis.buckling = !is_on(&buckling, level)  ? BUCKLING_NONE
                                 : level == buckling.first ? BUCKLING_SEARCH
                                                           : BUCKLING_REFINE;
        /* Each result needs its first rung, and the others may be left out. */
        if (rung.analysis.buckling == BUCKLING_REFINE && !fits(rung))
            rung.analysis.buckling = BUCKLING_NONE;
        if (rung.analysis.peaks && level > peaks.first && rung.analysis.buckling == BUCKLING_NONE && !fits(rung))
            rung.analysis.peaks = false;
        if (!rung.analysis.peaks && rung.analysis.buckling == BUCKLING_NONE)
            continue;
        TRY(solve_rung(strength, rung));
        if (rung.analysis.peaks)
            peaks.is_done = judge_peaks(strength, &coarser, part, level == peaks.first);
        if (rung.analysis.buckling != BUCKLING_NONE)
            buckling.is_done =
                judge_buckling(strength, &coarser, level == buckling.first ? NAN : refinement_of(&before, &grid));
    }
    return STARCELL_OK;
}

struct addition {
    struct grid_analysis analysis;
    const struct model *model;
};

static int allocate_addition(void *closure)
{
    const struct addition *addition = closure;
    return analyse_grid_allocate(&addition->analysis, addition->model);
}

int strength_of_voxels(struct strength *strength, const struct strength_request *request,
                       const struct model_options *options, const struct field *design)
{
    const struct grid_analysis analysis = {request, .peaks = true,
                                           .buckling = request->buckles ? BUCKLING_SEARCH : BUCKLING_NONE};
    return solve_rung(strength,
                      (struct rung){field_context(design), for_request(*options, request), analysis, .voxels = design});
}

int strength_of_model(struct strength *strength, const struct strength_request *request, struct model *model,
                      const struct field *design)
{
    if (request->buckles)
        return strength_of_voxels(strength, request, &model->options, design);
    struct addition addition = {{request, .peaks = true}, model};
    TRY(context_check_need(model->context, allocate_addition, &addition, NULL));
    return analyse_grid(strength, &addition.analysis, model, design);
}
