#include "design/family.h"

#include "base/text.h"
#include "design/blends.h"
#include "geometry/density.h"
#include "runtime/task/copy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From one member to the next: the logarithm of a factor between moduli, or a difference of Poisson's ratios. */
static const double GEOMETRIC_STEP = 0.2, PLAIN_STEP = 0.08;
/* A step that fails is halved, down to this share of those. */
static const double LEAST_STEP = 0.1, STEP_RISE = 1.5;
/* The last step may be this much longer, so that no sliver is left. */
static const double LONGEST_STEP = 1.3;
/* Of the tolerance. The rest is for the error of the measurement. */
static const double MEASURED_SHARE = 0.8;
/* A run ends once its part is well within the tolerance. Further steps would only move it away from its neighbours. */
static const double GOOD_SHARE = 0.47, MOST_GOOD_ERROR = 0.007;
/* A step is too long if the halfway cell uses up more than this share of the error that its ends leave, or a width
 * comes this near to WIDTH_PROMISE, since the cells beside those are not measured. */
static const double ERROR_MARGIN = 0.7, WIDTH_MARGIN = 0.005;

/* Where in the range each attempt has its first member. From the middle the walls have least far to move. A soft start
 * has few struts, which grow into a heavy part, and either end may be out of reach. */
static const double FIRST_PLACES[] = {0.5, 1, 0, 0.75, 0.25};
enum { SEED_STRIDE = 7919 };

struct growth {
    const struct family_request *request;
    struct family_result *result;
    struct context *context;
    struct grid grid;
    struct field *cell, *blend; /* for whichever run or measurement is under way */
    struct members members;     /* of this attempt */
    struct family_cell misses[2], miss;
    int attempts;
};

static double position_of(const struct family_request *request, double value)
{
    return request->is_geometric ? log(value) : value;
}

/* With as few digits as moves it by no more than a twentieth of `step`, since users read and type these. */
static double value_at(const struct family_request *request, double position, double step)
{
    const double value = request->is_geometric ? exp(position) : position;
    const double unit = pow(10, floor(log10(fabs(step) * (request->is_geometric ? value : 1) / 10)));
    return unit < 1 ? round(value / unit) / round(1 / unit) : round(value / unit) * unit;
}

double family_coverage(const struct family_request *request, const struct members *members)
{
    if (members->count == 0)
        return 0;
    return (position_of(request, members->at[members->count - 1].cell.value) -
            position_of(request, members->at[0].cell.value)) /
           (position_of(request, request->high) - position_of(request, request->low));
}

static void release_members(struct members *members)
{
    for (int m = 0; m < members->count; m++)
        field_destroy(members->at[m].level_set);
    free(members->at);
    *members = (struct members){0};
}

void family_release(struct family_result *result)
{
    release_members(&result->members);
}

static bool leads(const struct growth *growth)
{
    const struct members *best = &growth->result->members;
    return growth->members.count > 0 && (best->count == 0 || family_coverage(growth->request, &growth->members) >
                                                                 family_coverage(growth->request, best));
}

static double error_limit(const struct growth *growth)
{
    return MEASURED_SHARE * growth->request->tolerance;
}

static bool holds(const struct growth *growth, const struct family_cell *cell)
{
    return cell->flaw == FLAW_NONE && cell->error <= error_limit(growth) &&
           cell->evaluation.solves.outcome != SOLVE_FAILED;
}

static int plan_for(const struct growth *growth, struct plan *plan, double value)
{
    const struct family_request *request = growth->request;
    TRY(request->plan_at(plan, value, request->design.closure));
    plan->target.good_error = fmin(GOOD_SHARE * request->tolerance, MOST_GOOD_ERROR);
    return STARCELL_OK;
}

static struct family_cell cell_of(double value, const struct plan *plan, const struct part_score *score)
{
    return (struct family_cell){value, score->value, score->flaw, score->widths,
                                goal_largest_error(&plan->target, &score->value)};
}

/* Runs a plan from the growth's cell and the member's level set, and leaves the part there. */
static int run_plan(struct growth *growth, const struct plan *plan, bool from_part, struct member *member)
{
    const struct family_request *request = growth->request;
    struct family_result *whole = growth->result;
    struct design_request design = request->design;
    struct design_result result;
    design.level_set = member->level_set;
    design.starts_from_part = from_part;
    TRY(request->on_run(member->cell.value, leads(growth) ? &growth->members : &whole->members, design.closure));
    TRY(design_run(plan, growth->cell, &design, &result));
    whole->iterations += result.iterations;
    whole->costs.cg_iterations += result.costs.cg_iterations;
    whole->interrupted = result.status == DESIGN_INTERRUPTED;
    const struct part_score score = {
        .value = result.evaluation, .widths = result.widths, .flaw = result.is_part ? result.flaw : FLAW_PERCOLATION};
    member->cell = cell_of(member->cell.value, plan, &score);
    return STARCELL_OK;
}

/* The caller destroys the level set, also after a failure. */
static int create_member(struct growth *growth, struct member *member, double value)
{
    *member = (struct member){.cell.value = value};
    return field_create_host_if_room(&member->level_set, growth->context, &growth->grid);
}

/* Designs the member at a value from what two others predict for it. They may be the same. */
static int continue_to(struct growth *growth, struct member *member, double value, const struct member *a,
                       const struct member *b)
{
    const double share = a == b ? 0 : (value - a->cell.value) / (b->cell.value - a->cell.value);
    struct plan plan;
    TRY(create_member(growth, member, value));
    TRY(plan_for(growth, &plan, value));
    plan = plan_continuation(&plan);
    TRY(submit_blend(member->level_set, a->level_set, b->level_set, share));
    TRY(submit_dilation(growth->cell, member->level_set, 0, ONE_VOXEL));
    return run_plan(growth, &plan, true, member);
}

/* Describes the cells between two members by the one halfway, with the least widths of all. */
static int examine_between(struct growth *growth, const struct member *a, const struct member *b,
                           struct family_cell *cell, bool *has_margin)
{
    const struct family_request *request = growth->request;
    const double middle = (a->cell.value + b->cell.value) / 2, ends = (a->cell.error + b->cell.error) / 2;
    struct plan plan;
    struct part_score shapes, score;
    const struct blends blends = {a->level_set, b->level_set, request->design.masks, growth->blend, growth->cell};
    *has_margin = false;
    TRY(plan_for(growth, &plan, middle));
    TRY(blends_score_shapes(&shapes, &plan, &blends));
    *cell = (struct family_cell){.value = middle, .flaw = shapes.flaw, .widths = shapes.widths, .error = NAN};
    if (shapes.flaw != FLAW_NONE || score_least_width(&shapes, &plan) < WIDTH_PROMISE + WIDTH_MARGIN)
        return STARCELL_OK;
    TRY(submit_blend(growth->blend, a->level_set, b->level_set, 0.5));
    TRY(score_part(&score, &plan, growth->blend, growth->cell, request->design.masks, &growth->result->costs));
    score.widths = shapes.widths;
    *cell = cell_of(middle, &plan, &score);
    *has_margin = holds(growth, cell) && cell->error - ends <= ERROR_MARGIN * (error_limit(growth) - ends);
    return STARCELL_OK;
}

/* The member at that end; side 0 is the low one. */
static struct member *end_of(const struct growth *growth, int side)
{
    return &growth->members.at[side ? growth->members.count - 1 : 0];
}

/* Takes over the member's level set. */
static void add_member(struct growth *growth, struct member *member, int side, const struct family_cell *halfway)
{
    struct members *members = &growth->members;
    if (side == 0)
        memmove(members->at + 1, members->at, (size_t)members->count * sizeof *members->at);
    members->count++;
    *end_of(growth, side) = *member;
    if (halfway)
        members->at[side ? members->count - 2 : 0].halfway = *halfway;
    member->level_set = NULL;
}

/* Adds the member to that end if it holds, and the cells on the way do. Otherwise it keeps its level set, and the
 * growth's `miss` tells why. */
static int join(struct growth *growth, struct member *member, int side)
{
    bool has_margin = false;
    growth->miss = member->cell;
    if (holds(growth, &member->cell))
        TRY(examine_between(growth, end_of(growth, side), member, &growth->miss, &has_margin));
    if (has_margin)
        add_member(growth, member, side, &growth->miss);
    return STARCELL_OK;
}

/* The step starts from where the last two members point, or else from the last. */
static int take_step(struct growth *growth, int side, double value, bool predicts, bool *arrived)
{
    const struct member *end = end_of(growth, side);
    const struct member *before = predicts && growth->members.count > 1 ? end + (side ? -1 : 1) : end;
    struct member next;
    int status = continue_to(growth, &next, value, before, end);
    if (status == STARCELL_OK)
        status = join(growth, &next, side);
    *arrived = !next.level_set;
    field_destroy(next.level_set);
    return status;
}

static bool may_extend(const struct growth *growth, int side)
{
    return end_of(growth, side)->cell.value != (side ? growth->request->high : growth->request->low) &&
           growth->members.count < MAX_MEMBERS && !growth->result->interrupted;
}

static int extend(struct growth *growth, int side)
{
    const struct family_request *request = growth->request;
    const double usual = request->is_geometric ? GEOMETRIC_STEP : PLAIN_STEP;
    const double goal = side ? request->high : request->low;
    int failures = 0; /* in a row */
    for (double step = usual; may_extend(growth, side);) {
        const double here = position_of(request, end_of(growth, side)->cell.value);
        const double left = fabs(position_of(request, goal) - here);
        const bool is_last = left <= LONGEST_STEP * step;
        const double value = is_last ? goal : value_at(request, here + (side ? step : -step), step);
        bool arrived = false;
        TRY(take_step(growth, side, value, failures % 2 == 0, &arrived));
        failures = arrived ? 0 : failures + 1;
        step = arrived ? fmin(STEP_RISE * step, usual) : (is_last ? left : step) / 2;
        /* A short step gets a second chance, without the prediction. */
        if (failures > 0 && step < LEAST_STEP * usual / (failures == 1 ? 4 : 1)) {
            growth->misses[side] = growth->miss;
            break;
        }
    }
    return STARCELL_OK;
}

static double first_value(const struct family_request *request, double place)
{
    const double low = position_of(request, request->low), span = position_of(request, request->high) - low;
    return place == 0   ? request->low
           : place == 1 ? request->high
                        : value_at(request, low + place * span, fmin(span, PLAIN_STEP));
}

/* Later attempts take other random starts. */
static int design_first(struct growth *growth, struct member *first, double value, int attempt)
{
    const struct family_request *request = growth->request;
    struct plan plan;
    TRY(create_member(growth, first, value));
    TRY(plan_for(growth, &plan, value));
    const bool is_new = attempt > 0 && start_is_random(&plan.start);
    if (is_new)
        plan.start.seed = start_further_seed(plan.start.seed, (uint64_t)attempt * SEED_STRIDE);
    TRY(is_new ? start_generate(growth->cell, &plan.grid, &plan.start) : submit_copy(growth->cell, request->start));
    if (request->design.starts_from_part)
        TRY(submit_copy(first->level_set, request->design.level_set));
    return run_plan(growth, &plan, request->design.starts_from_part, first);
}

static void note_first_miss(struct family_result *result, const struct family_cell *miss)
{
    const struct family_cell *best = &result->misses[0];
    if (result->members.count == 0 &&
        (isnan(best->value) || miss->flaw < best->flaw || (miss->flaw == best->flaw && miss->error < best->error)))
        result->misses[0] = *miss;
}

static int grow(struct growth *growth, double value, int attempt)
{
    struct member first;
    growth->misses[0] = growth->misses[1] = (struct family_cell){.value = NAN};
    growth->members.at = calloc(MAX_MEMBERS, sizeof *growth->members.at);
    if (!growth->members.at)
        return fail_memory();
    const int status = design_first(growth, &first, value, attempt);
    if (status == STARCELL_OK && holds(growth, &first.cell))
        add_member(growth, &first, 1, NULL);
    else if (status == STARCELL_OK)
        note_first_miss(growth->result, &first.cell);
    field_destroy(first.level_set);
    TRY(status);
    for (int side = 0; side < 2 && growth->members.count > 0; side++)
        TRY(extend(growth, side));
    return STARCELL_OK;
}

static void keep_if_leading(struct growth *growth)
{
    if (leads(growth)) {
        const struct members beaten = growth->result->members;
        growth->result->members = growth->members;
        growth->members = beaten;
        memcpy(growth->result->misses, growth->misses, sizeof growth->misses);
    }
    release_members(&growth->members);
}

static bool wants_attempt(const struct growth *growth, const struct plan *plan)
{
    const struct members *best = &growth->result->members;
    const bool may_improve = plan->run.attempts == 0 || growth->attempts < plan->run.attempts;
    return !growth->result->interrupted &&
           (best->count == 0 || (may_improve && family_coverage(growth->request, best) < 1));
}

static int make_attempts(struct growth *growth)
{
    const struct family_request *request = growth->request;
    struct plan plan;
    TRY(plan_for(growth, &plan, request->low));
    growth->grid = plan.grid;
    TRY(field_create_host(&growth->cell, growth->context, &plan.grid));
    TRY(field_create_host(&growth->blend, growth->context, &plan.grid));
    for (size_t place = 0; place < sizeof FIRST_PLACES / sizeof FIRST_PLACES[0] && wants_attempt(growth, &plan);
         place++) {
        const double value = first_value(request, FIRST_PLACES[place]);
        /* One is tried in any case, so that the user learns how far off it is. */
        if (request->is_ruled_out(value, request->design.closure) && (value != request->low || growth->attempts > 0))
            continue;
        const int status = grow(growth, value, growth->attempts++);
        keep_if_leading(growth);
        TRY(status);
    }
    return STARCELL_OK;
}

int family_run(const struct family_request *request, struct family_result *result)
{
    *result = (struct family_result){.misses = {{.value = NAN}, {.value = NAN}}};
    struct growth growth = {.request = request, .result = result, .context = field_context(request->start)};
    const int status = make_attempts(&growth);
    field_destroy(growth.blend);
    field_destroy(growth.cell);
    return status;
}
