#include "codelets/design/surface_penalty.h"

#include "base/error.h"
#include "codelets/design/neighbours.h"
#include "codelets/design/surface_penalty_task.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

#include <math.h>

/* Over the barrier. */
static const double SHOAL_WEIGHT = 0.1;

ISA_DISPATCH(surface_penalty_cpu)
static struct codelet penalty_codelet = {.name = "surface_penalty", .cpu = surface_penalty_cpu};
REGISTER_CODELET(penalty_codelet)

static struct width_limit limit_of(double width, double weight, int dim)
{
    return (struct width_limit){1 / width, weight * pow(width, 1 - dim)};
}

int submit_surface_penalty(const struct reduction *sum, struct field *gradient, const struct field *level_set,
                           const struct grid *grid, const struct surface_penalty *penalty)
{
    const int dim = grid->dim;
    /* Each point of an octant stands for 2^dim, and the cell's face is 2^(dim - 1) times as large. */
    const double face = pow(grid_volume(grid), (dim - 1.0) / dim) / (1 + field_shape(level_set).reflects);
    struct penalty_arguments arguments = {.boxes = boxes_of(grid, penalty->sampling),
                                          .wall = limit_of(penalty->wall, penalty->barrier / face, dim),
                                          .gap = limit_of(penalty->gap, penalty->barrier / face, dim),
                                          .bending =
                                              limit_of(fmin(penalty->wall, penalty->gap), penalty->bending / face, dim),
                                          .reach = fmax(penalty->wall, penalty->gap),
                                          .flatness = penalty->flatness / face};
    arguments.band = fmin(penalty->sampling, fmin(penalty->wall, penalty->gap) / 4);
    arguments.shoal =
        SHOAL_WEIGHT * penalty->barrier * grid_volume(grid) / (double)grid_points(grid) / (arguments.band * face);
    const struct boxes *boxes = &arguments.boxes;
    for (int axis = 0; axis < dim; axis++) {
        const int a = storage_axis(grid, axis), fewest_voxels = boxes->voxels[a] / boxes->count[a];
        arguments.box_reach[a] = (int)ceil(arguments.reach / (fewest_voxels * boxes->spacing[a]));
    }
    const int most_planes = (boxes->voxels[PLANES] - 1) / boxes->count[PLANES] + 1;
    const int halo = (arguments.box_reach[PLANES] + 1) * most_planes + 2;
    const struct operand operands[PENALTY_OPERANDS] = {[PENALTY_GRADIENT] = {.field = gradient, .access = ACCESS_WRITE},
                                                       [PENALTY_LEVEL_SET] = {level_set, ACCESS_READ, halo, halo},
                                                       [PENALTY_SUM] = {.field = sum->partial, .access = ACCESS_WRITE}};
    TRY(submit_tasks(&penalty_codelet, operands, PENALTY_OPERANDS, &arguments, sizeof arguments));
    return submit_reduction(sum);
}
