#include "design/surface_stage.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/vector/vector.h"
#include "design/part.h"
#include "design/repair.h"
#include "geometry/density.h"
#include "runtime/task/copy.h"

#include <math.h>

/* The bending term smooths the start. It then fades, since it holds the part off its target. */
static const double FIRST_BENDING = 0.03, BENDING_FALL = 0.3;
/* The barrier rises while a wall or gap stays below this share of its limit, and twice below the second. */
static const double WIDTH_AIM = 0.97, FAR_TOO_THIN = 0.85;
static const double FIRST_BARRIER = 20, BARRIER_RISE = 5, MOST_BARRIER = 1e4;
/* On the squared relative excess of the volume fraction, and the excess that is aimed at. */
static const double VOLUME_WEIGHT = 200, VOLUME_AIM = 1e-3;
/* A round that leaves more than this share of the misfit shows that the shape has no more to give. */
static const double SLOW_FALL = 0.6;
/* The same for the fall of a maximum's misfit, which is a logarithm. */
static const double LEAST_GAIN = 0.005;
enum { MOST_ROUNDS = 8, MOST_MEASUREMENTS = 6 };
/* A measured peak stress scatters by a few per cent, so that one slow round says little. */
enum { FEWEST_FOR_STRESS = 4 };
/* A round that has hit the target still needs these steps to smooth a new start, or to widen walls and gaps. */
enum { SMOOTHING_STEPS = 25, WIDENING_STEPS = 12 };

int surface_stage_create(struct surface_stage *stage, const struct surface_request *request)
{
    const struct interval volume = request->plan->constraints.volume_fraction;
    struct surface_maps *maps = &stage->maps;
    *stage = (struct surface_stage){.request = *request, .last_misfit = INFINITY, .fewest_steps = SMOOTHING_STEPS};
    TRY(surface_maps_create(maps, &request->model->site, &request->plan->feature, request->masks));
    maps->penalty.barrier = FIRST_BARRIER;
    maps->penalty.bending = FIRST_BENDING;
    maps->volume = volume;
    maps->volume_weight = interval_is_free(volume) ? 0 : VOLUME_WEIGHT / pow(interval_middle(volume), 2);
    model_set_surface(request->model, maps);
    return STARCELL_OK;
}

void surface_stage_destroy(struct surface_stage *stage)
{
    model_set_surface(stage->request.model, NULL);
    surface_maps_destroy(&stage->maps);
}

int surface_stage_voxels(const struct surface_stage *stage, struct field *cell)
{
    return submit_dilation(cell, surface_level_set(&stage->maps), 0, ONE_VOXEL);
}

static int rest_at_origin(struct surface_stage *stage)
{
    TRY(constraints_symmetrize(stage->request.model->constraints, stage->maps.origin));
    TRY(surface_maps_place_origin(&stage->maps));
    TRY(submit_zero(stage->request.design));
    return submit_stretch(stage->request.design, 0, 0.5, 0);
}

/* A ripple that the stiffness does not feel raises the peak stress, and the search's own grid cannot see it. The
 * surface is therefore kept as smooth as the part's widths allow. */
static int start_smoothly(struct surface_stage *stage)
{
    const struct surface_request *request = &stage->request;
    struct widths widths;
    TRY(surface_maps_start(&stage->maps, request->cell));
    if (!target_concerns_stress(&request->plan->target))
        return rest_at_origin(stage);
    TRY(measure_widths(stage->maps.origin, &request->plan->grid, request->masks, &widths));
    surface_maps_smooth(&stage->maps, fmin(widths.wall, widths.gap));
    TRY(surface_maps_start(&stage->maps, request->cell));
    return rest_at_origin(stage);
}

int surface_stage_start(struct surface_stage *stage)
{
    const struct surface_request *request = &stage->request;
    struct field *filtered = stage->maps.origin;
    TRY(model_filter(request->model, filtered, request->design));
    TRY(constraints_symmetrize(request->model->constraints, filtered));
    TRY(repair_cell(request->model, request->cell, filtered, request->design));
    return start_smoothly(stage);
}

static int examine_shape(struct surface_stage *stage, struct part_score *score)
{
    const struct surface_request *request = &stage->request;
    TRY(constraints_symmetrize(request->model->constraints, surface_level_set(&stage->maps)));
    TRY(surface_stage_voxels(stage, request->cell));
    return score_shape(score, request->plan, surface_level_set(&stage->maps), request->cell, request->masks);
}

static double least_width(const struct surface_stage *stage, const struct part_score *score)
{
    return score_least_width(score, stage->request.plan);
}

static bool is_thin(const struct surface_stage *stage, const struct part_score *score)
{
    return least_width(stage, score) < WIDTH_AIM;
}

static bool holds_volume(const struct plan *plan, const struct evaluation *value)
{
    return fabs(interval_excess(plan->constraints.volume_fraction, value->volume_fraction)) <= VOLUME_AIM;
}

static bool has_margin(const struct surface_stage *stage, const struct part_score *score)
{
    return !is_thin(stage, score) && holds_volume(stage->request.plan, &score->value);
}

bool surface_needs_no_refining(const struct plan *plan, const struct part_score *score)
{
    return score->flaw == FLAW_NONE && score->grade >= GRADE_GOOD && holds_volume(plan, &score->value);
}

static bool is_excellent(const struct surface_stage *stage, const struct part_score *score)
{
    return surface_needs_no_refining(stage->request.plan, score) && (stage->refines || score->grade == GRADE_EXCELLENT);
}

/* An early round may owe its low misfit to a thin wall or to extra material. */
static bool is_best(const struct surface_stage *stage, const struct part_score *score)
{
    const struct part_score *best = stage->request.score;
    if (!stage->has_part)
        return true;
    if (score->flaw == FLAW_THIN && best->flaw == FLAW_THIN)
        return least_width(stage, score) > least_width(stage, best);
    if (score->flaw == best->flaw && score->grade == best->grade && has_margin(stage, score) != has_margin(stage, best))
        return has_margin(stage, score);
    return score_is_better(score, best);
}

static int keep(struct surface_stage *stage, const struct part_score *score)
{
    stage->has_part = true;
    *stage->request.score = *score;
    return submit_copy(stage->request.level_set, surface_level_set(&stage->maps));
}

/* Unless it must be `exact`, a part that clearly needs another round gets only an estimate, and is not kept. */
static int measure(struct surface_stage *stage, struct part_score *score, bool exact, bool *measured)
{
    const struct surface_request *request = &stage->request;
    const struct part part = {.level_set = surface_level_set(&stage->maps)};
    struct part_measurement measurement;
    TRY(part_estimate(&measurement, request->model->context, request->plan, &part,
                      request->model->options.problem.costs, &score->value));
    TRY(score_peak(score, request->plan, part.level_set, request->model->options.problem.costs));
    const double peak = score->value.peak_stress;
    TRY(score_value(score, request->plan));
    *measured = exact || part_is_measured(&measurement) || is_excellent(stage, score);
    if (!*measured)
        return STARCELL_OK;
    /* The stiffness of a cell in pieces is the void's, and no grid would settle it. */
    if (score->flaw != FLAW_PERCOLATION)
        TRY(part_refine(&measurement, &score->value));
    score->value.peak_stress = peak;
    TRY(score_value(score, request->plan));
    stage->measurements++;
    score->barrier = stage->maps.penalty.barrier;
    score->bending = stage->maps.penalty.bending;
    return is_best(stage, score) ? keep(stage, score) : STARCELL_OK;
}

static int finish(struct surface_stage *stage)
{
    stage->finished = true;
    return submit_dilation(stage->request.cell, stage->request.level_set, 0, ONE_VOXEL);
}

/* Whether the level set has a voxel on the wrong side of a mask. Overwrites the cell and the design. */
static int breaks_masks(struct surface_stage *stage, bool *breaks)
{
    const struct surface_request *request = &stage->request;
    struct density_spread change;
    TRY(surface_stage_voxels(stage, request->cell));
    TRY(submit_copy(request->design, request->cell));
    TRY(constraints_pin(request->model->constraints, request->cell));
    TRY(submit_vector_combine(request->design, 1, request->design, -1, request->cell, NULL));
    TRY(density_spread(request->design, &change));
    *breaks = change.mean != 0 || change.deviation > 0;
    return STARCELL_OK;
}

/* A part that was made under other masks is cut to fit these. */
static int adopt(struct surface_stage *stage, const struct field *level_set)
{
    struct surface_maps *maps = &stage->maps;
    bool breaks = false;
    TRY(submit_copy(maps->origin, level_set));
    TRY(submit_copy(surface_level_set(maps), level_set));
    if (stage->request.masks)
        TRY(breaks_masks(stage, &breaks));
    TRY(rest_at_origin(stage));
    return breaks ? surface_maps_displace(maps, stage->request.design) : STARCELL_OK;
}

/* A level set has a slope only near its first surface, so one that goes from member to member needs a new one. Its
 * walls and gaps are near their limits from the start. */
static int renew_distance(struct surface_stage *stage)
{
    struct field *renewed = stage->request.level_set;
    TRY(surface_maps_redistance(&stage->maps, renewed));
    stage->maps.penalty.barrier = FIRST_BARRIER * BARRIER_RISE;
    stage->fewest_steps = WIDENING_STEPS;
    return adopt(stage, renewed);
}

int surface_stage_resume(struct surface_stage *stage, struct given_part part, bool last)
{
    const struct surface_request *request = &stage->request;
    struct part_score score;
    struct evaluation seen;
    bool measured = false;
    TRY(adopt(stage, part.level_set));
    if (request->plan->run.continues)
        TRY(renew_distance(stage));
    if (part.score) {
        score = *part.score;
        stage->maps.penalty.barrier = score.barrier > 0 ? score.barrier : FIRST_BARRIER;
        stage->maps.penalty.bending = score.bending;
        stage->fewest_steps = 1;
        stage->refines = true;
        TRY(keep(stage, &score));
    } else {
        TRY(examine_shape(stage, &score));
        TRY(measure(stage, &score, true, &measured));
    }
    if (last || is_excellent(stage, &score))
        return finish(stage);
    if (target_concerns_stress(&request->plan->target))
        surface_maps_smooth(&stage->maps, fmin(score.widths.wall, score.widths.gap));
    TRY(model_evaluate_from_host(request->model, request->design, request->tolerance, &seen));
    problem_correct(request->model->problem, &score.value, &seen);
    stage->has_defect = true;
    return STARCELL_OK;
}

bool surface_stage_is_settled(const struct surface_stage *stage, int steps, const struct evaluation *value)
{
    return steps >= stage->fewest_steps && holds_volume(stage->request.plan, value) &&
           goal_is_hit(&stage->request.plan->target, value);
}

/* Islands and cavities that a round has pinched off would only be pushed to the least width. */
static int start_again_without_fragments(struct surface_stage *stage)
{
    TRY(repair_pieces(stage->request.model, stage->request.cell));
    stage->maps.penalty.bending = FIRST_BENDING;
    stage->fewest_steps = SMOOTHING_STEPS;
    return start_smoothly(stage);
}

/* Whether another round would gain little. It remembers this one's misfit for the next. */
static bool has_stalled(struct surface_stage *stage, const struct evaluation *value, const struct part_score *score)
{
    const struct target *target = &stage->request.plan->target;
    const double before = stage->last_misfit;
    if (target->maximum.quantity == MAXIMIZE_NOTHING) {
        stage->last_misfit = value->misfit + value->stress_penalty;
        if (target_concerns_stress(target) && stage->measurements < FEWEST_FOR_STRESS)
            return false;
        return stage->last_misfit > SLOW_FALL * before && !goal_is_hit(target, value);
    }
    stage->last_misfit = score->value.misfit;
    return score->grade == GRADE_GOOD || (score->grade > GRADE_MISSED && before - score->value.misfit < LEAST_GAIN);
}

/* `widens`: the next round has a higher barrier. */
static int measure_round(struct surface_stage *stage, const struct evaluation *value, struct part_score *score,
                         bool widens, bool last)
{
    bool measured = false;
    TRY(measure(stage, score, last || stage->has_defect, &measured));
    const bool stalled = has_stalled(stage, value, score) && holds_volume(stage->request.plan, &score->value);
    if (measured && !widens &&
        (last || stalled || is_excellent(stage, score) || stage->measurements >= MOST_MEASUREMENTS))
        return finish(stage);
    stage->has_defect = true;
    problem_correct(stage->request.model->problem, &score->value, value);
    return STARCELL_OK;
}

int surface_stage_end_round(struct surface_stage *stage, const struct evaluation *value, bool last)
{
    struct surface_maps *maps = &stage->maps;
    struct part_score score;
    last = ++stage->rounds == MOST_ROUNDS || last;
    TRY(examine_shape(stage, &score));
    maps->penalty.bending *= BENDING_FALL;
    maps->volume_shift = interval_excess(maps->volume, value->volume_fraction + maps->volume_shift);
    if (!last && stage->rounds <= 2 && (score.pieces > 1 || score.cavities > 0))
        return start_again_without_fragments(stage);
    const bool widens =
        !last && score.flaw != FLAW_PERCOLATION && is_thin(stage, &score) && maps->penalty.barrier < MOST_BARRIER;
    stage->fewest_steps = widens ? WIDENING_STEPS : 1;
    if (!widens)
        return measure_round(stage, value, &score, false, last || score.flaw > FLAW_VOLUME);
    maps->penalty.barrier *= least_width(stage, &score) < FAR_TOO_THIN ? BARRIER_RISE * BARRIER_RISE : BARRIER_RISE;
    return stage->has_defect ? STARCELL_OK : measure_round(stage, value, &score, true, false);
}
