#include "solver/multigrid.h"

#include "base/error.h"
#include "codelets/multigrid/bottom.h"
#include "codelets/multigrid/transfer.h"
#include "codelets/operator/corner_sum.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"
#include "solver/hierarchy.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_DEGREE = 6 };

struct level {
    struct element_matrix element;
    struct voxel_diagonal diagonal;
    struct field *scale, *inverse_diagonal;
    int degree; /* of the smoother; even */
    struct jacobi_step steps[MAX_DEGREE];
};

struct multigrid {
    struct hierarchy hierarchy;
    struct level levels[MAX_LEVELS];
    struct field *landing; /* see create_landing */
    struct field *bottom_inverse;
};

struct level_vectors {
    struct field *solution, *load, *spare;
};

struct cycle {
    const struct multigrid *multigrid;
    struct level_vectors levels[MAX_LEVELS]; /* the finest level's are the caller's */
    struct field *landing;
};

static struct codelet coarse_setup_codelet = {.name = "coarse_setup", .fused = true, .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(coarse_setup_codelet)
static struct codelet coarse_cycle_codelet = {.name = "coarse_v_cycle", .fused = true, .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(coarse_cycle_codelet)

/* Averaged coarse levels are too stiff, and that, not the finest level's smoothing, limits convergence. More steps
 * there cost little and save a third of the iterations. */
static int smoother_degree(size_t points, size_t finest_points)
{
    if (6 * points > finest_points)
        return 2;
    return 200 * points > finest_points || points < 100 ? 4 : MAX_DEGREE;
}

/* Jacobi steps whose weights are the inverse roots of a Chebyshev polynomial are that polynomial, and need no vector
 * besides the iterate. Large and small roots alternate, which keeps the iterates bounded. */
static void choose_steps(struct level *level)
{
    const double top = level->diagonal.bound, bottom = top / (3 * level->degree * level->degree);
    for (int step = 0; step < level->degree; step++) {
        const int k = step % 2 == 0 ? step / 2 : level->degree - 1 - step / 2;
        const double root = (top + bottom) / 2 + (top - bottom) / 2 * cos(M_PI * (k + 0.5) / level->degree);
        level->steps[step].inverse_diagonal = level->inverse_diagonal;
        for (int i = 0; i < level->element.dim && top > 0; i++)
            level->steps[step].weight[i] = 1 / (root * level->diagonal.component[i]);
    }
}

static struct shape level_shape(const struct voxel *voxel, int components)
{
    const struct grid grid = {.dim = voxel->dim, .n = {voxel->points[0], voxel->points[1], voxel->points[2]}};
    return grid_shape(&grid, components, PRECISION_SINGLE);
}

/* Slabs are restricted where they are, into this field, and then copied to the first gathered level. A single slab
 * needs none. */
static int create_landing(struct field **landing, const struct multigrid *multigrid, int components)
{
    const int gathered = multigrid->hierarchy.first_gathered;
    const struct tiling *fine = field_tiling(multigrid->levels[gathered - 1].scale);
    const struct shape shape = level_shape(&multigrid->hierarchy.voxels[gathered], components);
    if (fine->count == 1 && ranks_count(field_ranks(multigrid->levels[0].scale)) == 1)
        return STARCELL_OK;
    return field_create_tiled(landing, field_context(multigrid->levels[0].scale), tiling_coarsen(fine, shape.planes),
                              shape, ON_DEVICE);
}

static int create_levels(struct multigrid *multigrid, const struct field *model)
{
    for (int l = 0; l < multigrid->hierarchy.count; l++) {
        struct level *level = &multigrid->levels[l];
        const struct shape shape = level_shape(&multigrid->hierarchy.voxels[l], 1);
        const struct tiling *finer = field_tiling(l == 0 ? model : level[-1].scale);
        TRY(field_create_tiled(&level->scale, field_context(model),
                               l < multigrid->hierarchy.first_gathered
                                   ? tiling_coarsen(finer, shape.planes)
                                   : tiling_replicate(field_ranks(model), shape.planes),
                               shape, ON_DEVICE));
        TRY(field_create_like(&level->inverse_diagonal, level->scale, 1, PRECISION_SINGLE));
        voxel_matrix(&level->element, &level->diagonal, &multigrid->hierarchy.voxels[l]);
        level->degree =
            smoother_degree(hierarchy_points(&multigrid->hierarchy, l), hierarchy_points(&multigrid->hierarchy, 0));
        choose_steps(level);
    }
    TRY(create_landing(&multigrid->landing, multigrid, 1));
    return field_create_record(&multigrid->bottom_inverse, field_context(model), sizeof(struct bottom_inverse),
                               ON_DEVICE);
}

int multigrid_create(struct multigrid **multigrid, const struct voxel *voxel, const struct field *model)
{
    *multigrid = calloc(1, sizeof **multigrid);
    if (!*multigrid)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the multigrid levels");
    hierarchy_plan(&(*multigrid)->hierarchy, field_context(model), voxel, field_tiling(model));
    return create_levels(*multigrid, model);
}

void multigrid_destroy(struct multigrid *multigrid)
{
    if (!multigrid)
        return;
    for (int l = 0; l < multigrid->hierarchy.count; l++) {
        field_destroy(multigrid->levels[l].scale);
        field_destroy(multigrid->levels[l].inverse_diagonal);
    }
    field_destroy(multigrid->landing);
    field_destroy(multigrid->bottom_inverse);
    free(multigrid);
}

double multigrid_size(struct context *context, const struct voxel *voxel, const struct tiling *tiling)
{
    struct hierarchy hierarchy;
    hierarchy_plan(&hierarchy, context, voxel, tiling);
    double points = 0;
    for (int l = 0; l < hierarchy.count; l++)
        points += (double)hierarchy_points(&hierarchy, l) *
                  (l < hierarchy.first_gathered ? 1 : ranks_count(context_ranks(context)));
    return points / (double)hierarchy_points(&hierarchy, 0);
}

static struct stiffness level_stiffness(const struct level *level)
{
    return (struct stiffness){&level->element, level->scale};
}

struct stiffness multigrid_stiffness(const struct multigrid *multigrid)
{
    return level_stiffness(&multigrid->levels[0]);
}

/* From level `first`, whose scale is there, down to the one before `end`. */
static int set_up_levels(const struct multigrid *multigrid, int first, int end)
{
    for (int l = first; l < end; l++) {
        const struct level *level = &multigrid->levels[l];
        if (l == multigrid->hierarchy.count - 1)
            return submit_bottom_invert(multigrid->bottom_inverse, level_stiffness(level));
        const bool lands = l + 1 == multigrid->hierarchy.first_gathered && multigrid->landing;
        TRY(submit_inverse_diagonal(level->inverse_diagonal, level->scale, level->element.dim, level->diagonal.corner));
        TRY(submit_average(lands ? multigrid->landing : level[1].scale, level->scale));
    }
    return STARCELL_OK;
}

static int set_up_gathered_levels(void *closure)
{
    const struct multigrid *multigrid = closure;
    if (multigrid->landing)
        TRY(submit_copy(multigrid->levels[multigrid->hierarchy.first_gathered].scale, multigrid->landing));
    return set_up_levels(multigrid, multigrid->hierarchy.first_gathered, multigrid->hierarchy.count);
}

int submit_multigrid_setup(struct multigrid *multigrid, const struct field *scale)
{
    TRY(submit_copy(multigrid->levels[0].scale, scale));
    TRY(set_up_levels(multigrid, 0, multigrid->hierarchy.first_gathered));
    return submit_fused(field_context(multigrid->levels[0].scale), &coarse_setup_codelet, set_up_gathered_levels,
                        multigrid);
}

int cycle_create(struct cycle **cycle, const struct multigrid *multigrid)
{
    *cycle = calloc(1, sizeof **cycle);
    if (!*cycle)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a V-cycle");
    (*cycle)->multigrid = multigrid;
    const int components = multigrid->levels[0].element.dim;
    for (int l = 1; l < multigrid->hierarchy.count; l++) {
        struct level_vectors *vectors = &(*cycle)->levels[l];
        TRY(field_create_like(&vectors->solution, multigrid->levels[l].scale, components, PRECISION_SINGLE));
        TRY(field_create_like(&vectors->load, multigrid->levels[l].scale, components, PRECISION_SINGLE));
        TRY(field_create_like(&vectors->spare, multigrid->levels[l].scale, components, PRECISION_SINGLE));
    }
    return create_landing(&(*cycle)->landing, multigrid, components);
}

void cycle_destroy(struct cycle *cycle)
{
    if (!cycle)
        return;
    for (int l = 1; l < MAX_LEVELS; l++) {
        field_destroy(cycle->levels[l].solution);
        field_destroy(cycle->levels[l].load);
        field_destroy(cycle->levels[l].spare);
    }
    field_destroy(cycle->landing);
    free(cycle);
}

/* One level's part in a V-cycle. */
struct visit {
    const struct cycle *cycle;
    int level;
    struct field *solution, *spare;
    const struct field *load;
    const struct reduction *sum;
};

static struct visit visit_of(const struct cycle *cycle, int level)
{
    const struct level_vectors *vectors = &cycle->levels[level];
    return (struct visit){cycle, level, vectors->solution, vectors->spare, vectors->load, NULL};
}

/* Two steps, through the spare vector and back. */
static int smooth_twice(const struct visit *visit, int first, int second, const struct reduction *sum)
{
    const struct level *level = &visit->cycle->multigrid->levels[visit->level];
    TRY(submit_smooth(visit->spare, level_stiffness(level), visit->load, visit->solution, &level->steps[first], NULL));
    return submit_smooth(visit->solution, level_stiffness(level), visit->load, visit->spare, &level->steps[second],
                         sum);
}

static int descend(const struct visit *visit)
{
    const struct cycle *cycle = visit->cycle;
    const struct level *level = &cycle->multigrid->levels[visit->level];
    const bool lands = visit->level + 1 == cycle->multigrid->hierarchy.first_gathered && cycle->landing;
    const struct residual_terms terms = {.load = visit->load, .x = visit->solution, .factor = 1};
    TRY(submit_presmooth(visit->solution, level_stiffness(level), visit->load, level->steps));
    for (int step = 2; step < level->degree; step += 2)
        TRY(smooth_twice(visit, step, step + 1, NULL));
    TRY(submit_residual(visit->spare, level_stiffness(level), terms, NULL));
    return submit_restrict(lands ? cycle->landing : cycle->levels[visit->level + 1].load, visit->spare);
}

static int ascend(const struct visit *visit)
{
    TRY(submit_prolong(visit->solution, visit->cycle->levels[visit->level + 1].solution));
    for (int step = visit->cycle->multigrid->levels[visit->level].degree - 1; step > 0; step -= 2)
        TRY(smooth_twice(visit, step, step - 1, step == 1 ? visit->sum : NULL));
    return STARCELL_OK;
}

/* Applies `action` to the coarse levels from `first` towards `end`, which is left out. */
static int each_level(const struct cycle *cycle, int first, int end, int (*action)(const struct visit *))
{
    for (int level = first; level != end; level += first < end ? 1 : -1) {
        const struct visit visit = visit_of(cycle, level);
        TRY(action(&visit));
    }
    return STARCELL_OK;
}

static int cycle_gathered_levels(void *closure)
{
    const struct cycle *cycle = ((const struct visit *)closure)->cycle;
    const int gathered = cycle->multigrid->hierarchy.first_gathered, bottom = cycle->multigrid->hierarchy.count - 1;
    if (cycle->landing)
        TRY(submit_copy(cycle->levels[gathered].load, cycle->landing));
    TRY(each_level(cycle, gathered, bottom, descend));
    TRY(submit_bottom_solve(cycle->levels[bottom].solution, cycle->multigrid->bottom_inverse,
                            cycle->levels[bottom].load));
    return each_level(cycle, bottom - 1, gathered - 1, ascend);
}

int submit_v_cycle(const struct cycle *cycle, struct field *solution, const struct field *load, struct field *spare,
                   const struct reduction *sum)
{
    struct visit finest = {cycle, 0, solution, spare, load, sum};
    const int gathered = cycle->multigrid->hierarchy.first_gathered;
    TRY(descend(&finest));
    TRY(each_level(cycle, 1, gathered, descend));
    TRY(submit_fused(field_context(solution), &coarse_cycle_codelet, cycle_gathered_levels, &finest));
    TRY(each_level(cycle, gathered - 1, 0, ascend));
    return ascend(&finest);
}
