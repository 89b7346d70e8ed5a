#include "codelets/design/surface_penalty.h"

#include "base/error.h"
#include "codelets/design/crossings.h"
#include "codelets/design/level_set.h"
#include "codelets/design/neighbours.h"
#include "runtime/task/task.h"

#include <math.h>
#include <string.h>

/* From this |c| on, two points face each other in full. */
static const double FACING = 0.95;

enum { GRADIENT, LEVEL_SET, SUM, OPERANDS };

/* One of the two least widths, with the weight of its pairs. */
struct limit {
    double inverse, weight;
};

struct arguments {
    struct boxes boxes;
    struct limit wall, gap, bending;
    double reach, flatness;
    int box_reach[3];
    double box_edge[3]; /* the shortest */
};

/* A crossing's pairs, per unit of its area, and their derivatives by its position and its normal. */
struct pull {
    double value, by_position[3], by_normal[3];
};

static void add_pair(struct pull *pull, const struct arguments *arguments, const struct crossing *own,
                     const struct crossing *other, const double between[3], double squares)
{
    const double length = sqrt(squares), inverse = 1 / length;
    double turn[3], facing = 0, turn_squares = 0;
    UNROLL
    for (int a = 0; a < 3; a++) {
        turn[a] = own->normal[a] - other->normal[a];
        facing += turn[a] * between[a] * inverse / 2;
        turn_squares += turn[a] * turn[a];
    }
    const struct limit limit = facing > 0 ? arguments->wall : arguments->gap, bending = arguments->bending;
    const double position = fabs(facing) / FACING, shortfall = smooth_step(position) - length * limit.inverse;
    const double nearness = length * bending.inverse < 1 ? 1 - length * bending.inverse : 0;
    const double stiffness = other->area * bending.weight * nearness;
    double by_length = -2 * stiffness * bending.inverse * turn_squares, by_facing = 0;
    pull->value += stiffness * nearness * turn_squares;
    if (shortfall > 0) {
        const double force = other->area * limit.weight * shortfall;
        pull->value += force * shortfall;
        by_length -= 2 * force * limit.inverse;
        by_facing = 2 * force * copysign(smooth_step_slope(position) / FACING, facing);
    }
    UNROLL
    for (int a = 0; a < 3; a++) {
        const double unit = between[a] * inverse;
        pull->by_position[a] -= by_length * unit + by_facing * (turn[a] / 2 - facing * unit) * inverse;
        pull->by_normal[a] += by_facing * unit / 2 + 2 * stiffness * nearness * turn[a];
    }
}

/* `image` leads from the cell's voxels to those of the image in which the others lie. */
static void add_pairs(struct pull *pull, const struct arguments *arguments, const struct crossing *own,
                      const struct crossing *first, const struct crossing *end, const int image[3])
{
    const double reach = arguments->reach, coincident = 1e-18;
    for (const struct crossing *other = first; other < end; other++) {
        double between[3], squares = 0;
        UNROLL
        for (int a = 0; a < 3; a++) {
            between[a] = (other->voxel[a] + image[a] - own->voxel[a]) * arguments->boxes.spacing[a] +
                         (other->shift[a] - own->shift[a]);
            squares += between[a] * between[a];
        }
        if (squares < reach * reach && squares > coincident * reach * reach)
            add_pair(pull, arguments, own, other, between, squares);
    }
}

/* The least distance between the points of two boxes that lie `step` apart. */
static double box_distance(const struct arguments *arguments, int axis, int step)
{
    return (step > 0 ? step - 1 : step < 0 ? -step - 1 : 0) * arguments->box_edge[axis];
}

static struct pull pull_on(const struct crossing *own, const int box[3], const struct crossings *crossings,
                           const struct arguments *arguments)
{
    const int *count = arguments->boxes.count, *voxels = arguments->boxes.voxels, *reach = arguments->box_reach;
    struct pull pull = {0};
    for (int i = -reach[PLANES]; i <= reach[PLANES]; i++)
        for (int j = -reach[ROWS]; j <= reach[ROWS]; j++) {
            const double x = box_distance(arguments, PLANES, i), y = box_distance(arguments, ROWS, j);
            if (x * x + y * y >= arguments->reach * arguments->reach)
                continue;
            const int layer = box[PLANES] + i, row = wrap_index(box[ROWS] + j, count[ROWS]);
            int image[3] = {0, 0, 0};
            if (row != box[ROWS] + j)
                image[ROWS] = (box[ROWS] + j - row) / count[ROWS] * voxels[ROWS];
            for (int k = box[COLUMNS] - reach[COLUMNS], end = box[COLUMNS] + reach[COLUMNS] + 1; k < end;) {
                const int first = wrap_index(k, count[COLUMNS]);
                const int run = end - k < count[COLUMNS] - first ? end - k : count[COLUMNS] - first;
                image[COLUMNS] = k == first ? 0 : (k - first) / count[COLUMNS] * voxels[COLUMNS];
                add_pairs(&pull, arguments, own, crossings_from(crossings, layer, row, first),
                          crossings_from(crossings, layer, row, first + run), image);
                k += run;
            }
        }
    return pull;
}

/* Leads the derivatives back to the level set at the two ends of the crossing's edge, and returns its share of P. */
static double add_crossing(const struct kernel_call *call, const struct crossing *own, struct pull pull)
{
    const struct arguments *arguments = call->arguments;
    const struct boxes *boxes = &arguments->boxes;
    const struct crossed_edge edge = crossed_edge_of(&call->operands[LEVEL_SET], boxes, own);
    const int along = own->axis;
    const double stretch = log(edge.slope), lone = arguments->flatness * stretch * stretch;
    double by_normal[3], by_gradient[3], radial = 0;
    for (int a = 0; a < 3; a++) {
        by_normal[a] = own->area * pull.by_normal[a] +
                       (a == along ? (pull.value + lone) * 2 * line_area(boxes, a) * own->normal[a] : 0);
        radial += by_normal[a] * own->normal[a];
    }
    double by_share = own->area * pull.by_position[along] * boxes->spacing[along];
    for (int a = 0; a < 3; a++) {
        by_gradient[a] =
            (by_normal[a] + (2 * own->area * arguments->flatness * stretch - radial) * own->normal[a]) / edge.slope;
        by_share += by_gradient[a] * (edge.gradient[1][a] - edge.gradient[0][a]);
    }
    int at[3] = {own->voxel[0], own->voxel[1], own->voxel[2]};
    for (int end = 0; end < 2; end++, at[along]++) {
        const double weight = end ? edge.share : 1 - edge.share;
        double by_difference[3];
        for (int a = 0; a < 3; a++)
            by_difference[a] = weight * by_gradient[a] / (2 * boxes->spacing[a]);
        add_star_to_slab(call, at, weight * by_share / (edge.value[0] - edge.value[1]), by_difference);
    }
    return own->area * (pull.value / 2 + lone);
}

static void add_box(const struct kernel_call *call, const struct crossings *crossings, const int box[3])
{
    const struct crossing *end = crossings_from(crossings, box[0], box[1], box[2] + 1);
    for (const struct crossing *own = crossings_from(crossings, box[0], box[1], box[2]); own < end; own++) {
        const double value = add_crossing(call, own, pull_on(own, box, crossings, call->arguments));
        const int x = own->voxel[PLANES];
        if (x >= call->first && x < call->first + call->count)
            *(double *)plane_at(&call->operands[SUM], x) += value;
    }
}

static int layer_of(const struct boxes *boxes, int plane)
{
    int layer = (int)floor((double)plane * boxes->count[PLANES] / boxes->voxels[PLANES]);
    while (box_start(boxes, PLANES, layer + 1) <= plane)
        layer++;
    return layer;
}

/* Each pair is visited from both of its ends, so that a task writes to its own slab alone, and in a fixed order. */
static void penalty_cpu(const struct kernel_call *call)
{
    const struct arguments *arguments = call->arguments;
    const struct boxes *boxes = &arguments->boxes;
    const int first = layer_of(boxes, call->first - 2), end = layer_of(boxes, call->first + call->count) + 1;
    struct crossings crossings;
    memset(own_planes(call, GRADIENT), 0, call->count * shape_plane_bytes(call->operands[GRADIENT].shape));
    memset(own_planes(call, SUM), 0, call->count * sizeof(double));
    if (!crossings_find(&crossings, &call->operands[LEVEL_SET], boxes, first - arguments->box_reach[PLANES],
                        end + arguments->box_reach[PLANES]))
        return;
    for (int layer = first; layer < end; layer++)
        for (int row = 0; row < boxes->count[ROWS]; row++)
            for (int column = 0; column < boxes->count[COLUMNS]; column++)
                add_box(call, &crossings, (const int[]){layer, row, column});
}

static struct codelet penalty_codelet = {.name = "surface_penalty", .cpu = penalty_cpu};
REGISTER_CODELET(penalty_codelet)

static struct limit limit_of(double width, double weight, int dim)
{
    return (struct limit){1 / width, weight * pow(width, 1 - dim)};
}

int submit_surface_penalty(const struct reduction *sum, struct field *gradient, const struct field *level_set,
                           const struct grid *grid, const struct surface_penalty *penalty)
{
    const int dim = grid->dim;
    const double face = pow(grid_volume(grid), (dim - 1.0) / dim);
    struct arguments arguments = {.boxes = boxes_of(grid, penalty->sampling),
                                  .wall = limit_of(penalty->wall, penalty->barrier / face, dim),
                                  .gap = limit_of(penalty->gap, penalty->barrier / face, dim),
                                  .bending = limit_of(fmin(penalty->wall, penalty->gap), penalty->bending / face, dim),
                                  .reach = fmax(penalty->wall, penalty->gap),
                                  .flatness = penalty->flatness / face};
    const struct boxes *boxes = &arguments.boxes;
    for (int axis = 0; axis < dim; axis++) {
        const int a = storage_axis(grid, axis), fewest_voxels = boxes->voxels[a] / boxes->count[a];
        arguments.box_edge[a] = fewest_voxels * boxes->spacing[a];
        arguments.box_reach[a] = (int)ceil(arguments.reach / arguments.box_edge[a]);
    }
    const int most_planes = (boxes->voxels[PLANES] - 1) / boxes->count[PLANES] + 1;
    const int halo = (arguments.box_reach[PLANES] + 1) * most_planes + 2;
    const struct operand operands[OPERANDS] = {[GRADIENT] = {.field = gradient, .access = ACCESS_WRITE},
                                               [LEVEL_SET] = {level_set, ACCESS_READ, halo, halo},
                                               [SUM] = {.field = sum->partial, .access = ACCESS_WRITE}};
    TRY(submit_tasks(&penalty_codelet, operands, OPERANDS, &arguments, sizeof arguments));
    return submit_reduction(sum);
}
