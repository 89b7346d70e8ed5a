#include "solver/multigrid.h"

#include "base/error.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <math.h>
#include <stdlib.h>

/* Levels up to this size take less time than their tasks or messages would. */
enum { GATHER_POINTS_CPU = 32 * 32 * 32, GATHER_POINTS_GPU = 64 * 64 * 64 };
/* A rank must own so many points of the finest level for each that it reads of a neighbour under an overlap. Messages
 * cost a GPU more. */
enum { OVERLAP_RATIO_CPU = 8, OVERLAP_RATIO_GPU = 4 };

static struct codelet coarse_setup_codelet = {.name = "coarse_setup", .fused = true, .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(coarse_setup_codelet)

/* A point smoother leaves errors that are smooth only along the finely spaced axes, so only those are coarsened. */
static struct level_grid coarser_grid(const struct level_grid *fine)
{
    struct level_grid coarse = *fine;
    double finest = INFINITY;
    for (int axis = 0; axis < fine->dim; axis++)
        if (fine->points[axis] - fine->octant > 1)
            finest = fmin(finest, fine->spacing[axis]);
    for (int axis = 0; axis < fine->dim; axis++)
        if (fine->spacing[axis] < 1.45 * finest) {
            const int voxels = fine->points[axis] - fine->octant, fewer = (voxels + 1) / 2;
            coarse.points[axis] = fewer + fine->octant;
            coarse.spacing[axis] *= (double)voxels / fewer;
        }
    return coarse;
}

static int add_level(struct multigrid *multigrid, const struct level_grid *grid)
{
    const struct linear_operator *fine = multigrid->levels[multigrid->count - 1].matrix;
    struct tiling *tiling = multigrid->first_gathered
                                ? tiling_replicate(field_ranks(fine->coefficients), grid->points[0])
                                : tiling_coarsen(field_tiling(fine->coefficients), grid->points[0]);
    if (!tiling)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a tiling");
    const int status = fine->methods->coarsen(&multigrid->levels[multigrid->count++].matrix, fine, grid, tiling,
                                              multigrid->coarsening);
    free(tiling);
    return status;
}

static int create_levels(struct multigrid *multigrid)
{
    const struct linear_operator *fine = multigrid->levels[0].matrix;
    const size_t small = context_has_gpu(field_context(fine->coefficients)) ? GATHER_POINTS_GPU : GATHER_POINTS_CPU;
    int thinnest = tiling_thinnest(field_tiling(fine->coefficients));
    do {
        const struct level_grid grid = coarser_grid(&fine->grid);
        thinnest = (int)((long)thinnest * grid.points[0] / fine->grid.points[0]);
        if (!multigrid->first_gathered && (thinnest < MIN_SLAB_PLANES + grid.octant || level_points(&grid) <= small))
            multigrid->first_gathered = multigrid->count;
        TRY(add_level(multigrid, &grid));
        fine = multigrid->levels[multigrid->count - 1].matrix;
    } while (!fine->direct);
    return STARCELL_OK;
}

int multigrid_create_gather_buffer(struct field **buffer, const struct multigrid *multigrid,
                                   const struct field *gathered)
{
    const struct tiling *fine = field_tiling(multigrid->levels[multigrid->first_gathered - 1].matrix->coefficients);
    const struct shape shape = field_shape(gathered);
    if (fine->count == 1 && ranks_count(field_ranks(gathered)) == 1)
        return STARCELL_OK;
    return field_create_tiled(buffer, field_context(gathered), tiling_coarsen(fine, shape.planes), shape, ON_DEVICE);
}

int multigrid_create(struct multigrid **multigrid, struct linear_operator *finest, enum coarsening coarsening)
{
    struct multigrid *made = *multigrid = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the multigrid levels");
    made->coarsening = coarsening;
    made->levels[made->count++].matrix = finest;
    TRY(create_levels(made));
    return multigrid_create_gather_buffer(&made->gather_buffer, made,
                                          made->levels[made->first_gathered].matrix->coefficients);
}

void multigrid_destroy(struct multigrid *multigrid)
{
    if (!multigrid)
        return;
    for (int l = 1; l < multigrid->count; l++)
        operator_destroy(multigrid->levels[l].matrix);
    field_destroy(multigrid->gather_buffer);
    free(multigrid);
}

/* Averaged coarse levels are too stiff, and that, not the finest level's smoothing, limits convergence. More steps
 * there cost little and save a third of the iterations. */
static int smoother_degree(size_t points, size_t finest_points, enum coarsening coarsening)
{
    /* Small pieces that turn freely converge by smoothing alone. */
    if (coarsening == COARSEN_SPLIT && points < finest_points)
        return 6 * points > finest_points ? 4 : MAX_SMOOTHER_DEGREE;
    if (6 * points > finest_points)
        return 2;
    return 200 * points > finest_points || points < 100 ? 4 : MAX_SMOOTHER_DEGREE;
}

/* Jacobi steps whose weights are the inverse roots of a Chebyshev polynomial are that polynomial, and need no vector
 * besides the iterate. Large and small roots alternate, which keeps the iterates bounded. */
static void choose_smoother(struct multigrid_level *level, size_t finest_points, enum coarsening coarsening)
{
    const int degree = level->degree = smoother_degree(level_points(&level->matrix->grid), finest_points, coarsening);
    const double top = level->matrix->methods->eigenvalue_bound(level->matrix), bottom = top / (3 * degree * degree);
    for (int step = 0; step < degree; step++) {
        const int k = step % 2 == 0 ? step / 2 : degree - 1 - step / 2;
        level->roots[step] = (top + bottom) / 2 + (top - bottom) / 2 * cos(M_PI * (k + 0.5) / degree);
    }
}

/* Each level's last step covers what the level above interpolates, and the finest what K reads of CG's direction. */
static void choose_overlaps(struct multigrid *multigrid)
{
    const struct field *model = multigrid->levels[0].matrix->coefficients;
    const int ranks = tiling_busy_ranks(field_ranks(model), field_shape(model).planes);
    const int ratio = context_has_gpu(field_context(model)) ? OVERLAP_RATIO_GPU : OVERLAP_RATIO_CPU;
    const size_t affordable = level_points(&multigrid->levels[0].matrix->grid) / (size_t)(ranks * ratio);
    int wanted = 1;
    for (int l = 0; l < multigrid->count - 1; l++) {
        struct multigrid_level *level = &multigrid->levels[l];
        const struct level_grid *grid = &level->matrix->grid;
        level->defect_overlap = 2 + grid->octant;
        level->overlap = (int)fmax(wanted, level->defect_overlap + 1 - level->degree);
        const int widest = level->overlap + 2 * level->degree - 1;
        if (ranks == 1 || l >= multigrid->first_gathered || 2 * widest > grid->points[0] / ranks ||
            (size_t)widest * grid->points[1] * grid->points[2] > affordable)
            level->overlap = NO_OVERLAP;
        const int interpolated = level->overlap == NO_OVERLAP ? 0 : level->overlap + level->degree;
        wanted = (int)ceil((double)interpolated * level[1].matrix->grid.points[0] / grid->points[0]) + 1 + grid->octant;
    }
}

/* From level `first`, whose coefficients are there, down to the one before `end`. */
static int set_up_levels(const struct multigrid *multigrid, int first, int end)
{
    for (int l = first; l < end; l++) {
        const struct linear_operator *matrix = multigrid->levels[l].matrix;
        const bool buffered = l + 1 == multigrid->first_gathered && multigrid->gather_buffer;
        TRY(matrix->methods->prepare(matrix));
        if (matrix->direct)
            break;
        const struct linear_operator *coarse = multigrid->levels[l + 1].matrix;
        TRY(coarse->methods->restrict_coefficients(buffered ? multigrid->gather_buffer : coarse->coefficients, coarse,
                                                   matrix->coefficients));
    }
    return STARCELL_OK;
}

static int set_up_gathered_levels(void *closure)
{
    const struct multigrid *multigrid = closure;
    if (multigrid->gather_buffer)
        TRY(submit_copy(multigrid->levels[multigrid->first_gathered].matrix->coefficients, multigrid->gather_buffer));
    return set_up_levels(multigrid, multigrid->first_gathered, multigrid->count);
}

int submit_multigrid_setup(struct multigrid *multigrid)
{
    const struct linear_operator *finest = multigrid->levels[0].matrix;
    /* Not at creation, which an estimate of memory repeats. */
    for (int l = 0; l < multigrid->count - 1 && multigrid->levels[l].degree == 0; l++)
        choose_smoother(&multigrid->levels[l], level_points(&finest->grid), multigrid->coarsening);
    choose_overlaps(multigrid);
    TRY(set_up_levels(multigrid, 0, multigrid->first_gathered));
    return submit_fused(field_context(finest->coefficients), &coarse_setup_codelet, set_up_gathered_levels, multigrid);
}

int submit_on_level(const struct multigrid_level *level, struct codelet *codelet, task_sequence *sequence,
                    void *closure)
{
    const struct field *model = level->matrix->coefficients;
    struct context *context = field_context(model);
    const bool fuses = level->overlap != NO_OVERLAP &&
                       field_tiling(model)->count == tiling_busy_ranks(field_ranks(model), field_shape(model).planes);
    const int status = fuses ? submit_fused(context, codelet, sequence, closure) : sequence(closure);
    tasks_set_overlap(context, NO_OVERLAP);
    return status;
}

void level_overlap(const struct multigrid_level *level, int planes)
{
    if (level->overlap != NO_OVERLAP)
        tasks_set_overlap(field_context(level->matrix->coefficients), planes);
}
