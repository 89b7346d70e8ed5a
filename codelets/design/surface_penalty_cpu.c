#include "codelets/design/level_set.h"
#include "codelets/design/neighbours.h"
#include "codelets/design/surface_penalty_task.h"
#include "codelets/simd/lanes.h"

#include <math.h>

kernel_function ISA_NAME(surface_penalty_cpu);

/* From this |c| on, two points face each other in full. */
static const double FACING = 0.95;
/* A level set is at least so steep where it has a surface. */
static const double HEALTHY_SLOPE = 0.6;

/* The crossings in a tile of boxes share one search for their neighbours. */
enum { TILE = 6, MOST_MEMBERS = 64, MOST_NEIGHBOURS = 512 };

/* A crossing's pairs, per unit of its area, and their derivatives by its position and its normal. */
struct pull {
    double value, by_position[3], by_normal[3];
};

struct pull_lanes {
    real value, by_position[3], by_normal[3];
};

/* Positions are measured from the tile's first voxel, so that all periodic images give the same bits. */
struct group {
    const struct kernel_call *call;
    const struct crossings *crossings;
    int first[3], end[3], origin[3]; /* the tile's boxes, and that voxel */

    int count;
    struct member {
        const struct crossing *crossing;
        double position[3];
        struct pull pull;
    } members[MOST_MEMBERS];
    double low[3], high[3]; /* of their positions */

    int neighbours;
    double position[3][MOST_NEIGHBOURS], normal[3][MOST_NEIGHBOURS], area[MOST_NEIGHBOURS];
};

STARCELL_INLINE real square_root(real values)
{
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = sqrt(values[lane]);
    return values;
}

STARCELL_INLINE real positive_part(real values)
{
    return choose(values > 0, values, splat(0));
}

/* `area` is that of the other points. Those out of reach add nothing. */
STARCELL_INLINE void add_pairs(struct pull_lanes *pull, const struct penalty_arguments *arguments,
                               const real between[3], const real turn[3], real area)
{
    const real squares = between[0] * between[0] + between[1] * between[1] + between[2] * between[2];
    const lane_numbers apart = squares > 1e-18 * arguments->reach * arguments->reach;
    const real length = square_root(choose(apart, squares, splat(4 * arguments->reach * arguments->reach)));
    const real inverse = 1 / length, turn_squares = turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2];
    const real facing = (turn[0] * between[0] + turn[1] * between[1] + turn[2] * between[2]) * inverse * 0.5;

    const struct width_limit wall = arguments->wall, gap = arguments->gap, bending = arguments->bending;
    const lane_numbers is_wall = facing > 0;
    const real per_width = choose(is_wall, splat(wall.inverse), splat(gap.inverse));
    const real per_facing = choose(is_wall, splat(1 / FACING), splat(-1 / FACING));
    const real u = 1 - positive_part(1 - facing * per_facing);
    const real shortfall = positive_part(SMOOTH_STEP(u) - length * per_width);
    const real force = area * choose(is_wall, splat(wall.weight), splat(gap.weight)) * shortfall;
    const real nearness = positive_part(1 - length * bending.inverse), stiffness = area * bending.weight * nearness;

    const real by_length = -2 * (stiffness * bending.inverse * turn_squares + force * per_width);
    const real by_facing = 2 * force * SMOOTH_STEP_SLOPE(u) * per_facing;
    pull->value += stiffness * nearness * turn_squares + force * shortfall;
    UNROLL
    for (int a = 0; a < 3; a++) {
        const real unit = between[a] * inverse;
        pull->by_position[a] -= by_length * unit + by_facing * (turn[a] * 0.5 - facing * unit) * inverse;
        pull->by_normal[a] += by_facing * unit * 0.5 + 2 * stiffness * nearness * turn[a];
    }
}

/* Adds the listed neighbours to every member's pull, and empties their list. */
static void pull_members(struct group *group)
{
    const struct penalty_arguments arguments = *(const struct penalty_arguments *)group->call->arguments;
    for (struct member *member = group->members; member < group->members + group->count; member++) {
        struct pull_lanes pull = {0};
        for (int n = 0; n < group->neighbours; n += LANES) {
            const int left = group->neighbours - n;
            real between[3], turn[3];
            UNROLL
            for (int a = 0; a < 3; a++) {
                between[a] = load_some(group->position[a] + n, left) - member->position[a];
                turn[a] = member->crossing->normal[a] - load_some(group->normal[a] + n, left);
            }
            add_pairs(&pull, &arguments, between, turn, load_some(group->area + n, left));
        }
        member->pull.value += sum_lanes(pull.value);
        for (int a = 0; a < 3; a++) {
            member->pull.by_position[a] += sum_lanes(pull.by_position[a]);
            member->pull.by_normal[a] += sum_lanes(pull.by_normal[a]);
        }
    }
    group->neighbours = 0;
}

/* Along one axis, from the field's voxels to those of one of its periodic or mirrored copies. */
struct image {
    int sign, offset;
};

static const struct image ITSELF = {1, 0};

/* The copy in which a box lies. */
STARCELL_INLINE struct image image_of(const struct boxes *boxes, int axis, int box, bool reflects)
{
    const int within = wrap_index(box, boxes->count[axis]);
    if (within == box)
        return ITSELF;
    const int copy = (box - within) / boxes->count[axis];
    return reflects && copy % 2 != 0 ? (struct image){-1, (copy + 1) * boxes->voxels[axis] - 1}
                                     : (struct image){1, copy * boxes->voxels[axis]};
}

STARCELL_INLINE double position_in(const struct group *group, const struct crossing *crossing, int axis,
                                   struct image image)
{
    const int voxel = image.sign * crossing->voxel[axis] + image.offset;
    return (voxel - group->origin[axis]) * group->crossings->boxes->spacing[axis] + image.sign * crossing->shift[axis];
}

static void list_neighbours(struct group *group, const struct crossing *first, const struct crossing *end,
                            const struct image image[3])
{
    const double reach = ((const struct penalty_arguments *)group->call->arguments)->reach;
    for (const struct crossing *other = first; other < end; other++) {
        const int n = group->neighbours;
        double squares = 0;
        UNROLL
        for (int a = 0; a < 3; a++) {
            const double position = position_in(group, other, a, image[a]);
            const double below = group->low[a] - position, above = position - group->high[a];
            const double beyond = below > above ? below : above, distance = (beyond + fabs(beyond)) / 2;
            squares += distance * distance;
            group->position[a][n] = position;
            group->normal[a][n] = image[a].sign * other->normal[a];
        }
        group->area[n] = other->area;
        group->neighbours += squares < reach * reach;
        if (group->neighbours == MOST_NEIGHBOURS)
            pull_members(group);
    }
}

static void visit_neighbours(struct group *group)
{
    const struct penalty_arguments *arguments = group->call->arguments;
    const struct boxes *boxes = &arguments->boxes;
    const int *count = boxes->count, *reach = arguments->box_reach;
    const bool reflects = group->call->operands[PENALTY_LEVEL_SET].shape.reflects;
    struct image image[3];
    int end[3];
    for (int a = 0; a < 3; a++) {
        end[a] = group->end[a] + reach[a];
        /* Behind a mirror, a crossing lies before its voxel and so may be within reach from one box further. */
        end[a] += reflects && reach[a] > 0 && end[a] >= count[a];
    }
    for (int i = group->first[PLANES] - reach[PLANES]; i < end[PLANES]; i++) {
        /* The periodic copies of layers have crossings of their own. */
        const int layer = reflects ? index_within(i, count[PLANES], true) : i;
        image[PLANES] = reflects ? image_of(boxes, PLANES, i, true) : ITSELF;
        for (int j = group->first[ROWS] - reach[ROWS]; j < end[ROWS]; j++) {
            const int row = index_within(j, count[ROWS], reflects);
            image[ROWS] = image_of(boxes, ROWS, j, reflects);
            for (int k = group->first[COLUMNS] - reach[COLUMNS]; k < end[COLUMNS];) {
                const int left = count[COLUMNS] - wrap_index(k, count[COLUMNS]);
                const int run = end[COLUMNS] - k < left ? end[COLUMNS] - k : left;
                image[COLUMNS] = image_of(boxes, COLUMNS, k, reflects);
                const int first = index_within(image[COLUMNS].sign > 0 ? k : k + run - 1, count[COLUMNS], reflects);
                list_neighbours(group, crossings_from(group->crossings, layer, row, first),
                                crossings_from(group->crossings, layer, row, first + run), image);
                k += run;
            }
        }
    }
    pull_members(group);
}

/* Leads the derivatives back to the level set at the two ends of the crossing's edge, and returns its share of P. */
static double add_crossing(const struct kernel_call *call, const struct crossing *own, struct pull pull)
{
    const struct penalty_arguments *arguments = call->arguments;
    const struct boxes *boxes = &arguments->boxes;
    const struct crossed_edge edge = crossed_edge_of(&call->operands[PENALTY_LEVEL_SET], boxes, own);
    const int along = own->axis;
    const double stretch = log(edge.slope), lone = arguments->flatness * stretch * stretch;
    double by_normal[3], by_gradient[3], radial = 0, area_slope = 0;
    crossing_area(boxes, along, own->normal[along], &area_slope);
    for (int a = 0; a < 3; a++) {
        by_normal[a] = own->area * pull.by_normal[a] + (a == along ? (pull.value + lone) * area_slope : 0);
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

static void add_to_sum(const struct kernel_call *call, int x, double value)
{
    if (x >= call->first && x < call->first + call->count)
        *(double *)plane_at(&call->operands[PENALTY_SUM], x) += value;
}

/* Adds the members to P and its gradient, and empties the group. */
static void finish_group(struct group *group)
{
    const struct kernel_call *call = group->call;
    if (group->count > 0)
        visit_neighbours(group);
    for (const struct member *member = group->members; member < group->members + group->count; member++)
        add_to_sum(call, member->crossing->voxel[PLANES], add_crossing(call, member->crossing, member->pull));
    group->count = 0;
}

static void join_group(struct group *group, const struct crossing *crossing)
{
    struct member *member = &group->members[group->count++];
    *member = (struct member){.crossing = crossing};
    for (int a = 0; a < 3; a++) {
        const double position = member->position[a] = position_in(group, crossing, a, ITSELF);
        group->low[a] = group->count == 1 ? position : fmin(group->low[a], position);
        group->high[a] = group->count == 1 ? position : fmax(group->high[a], position);
    }
    if (group->count == MOST_MEMBERS)
        finish_group(group);
}

static void add_tile(struct group *group, const int first[3])
{
    const struct boxes *boxes = group->crossings->boxes;
    for (int a = 0; a < 3; a++) {
        group->first[a] = first[a];
        group->end[a] = a == PLANES                         ? first[a] + 1
                        : first[a] + TILE < boxes->count[a] ? first[a] + TILE
                                                            : boxes->count[a];
        group->origin[a] = box_start(boxes, a, first[a]);
    }
    for (int row = first[ROWS]; row < group->end[ROWS]; row++) {
        const struct crossing *end = crossings_from(group->crossings, first[PLANES], row, group->end[COLUMNS]);
        for (const struct crossing *own = crossings_from(group->crossings, first[PLANES], row, first[COLUMNS]);
             own < end; own++)
            join_group(group, own);
    }
    finish_group(group);
}

/* Of one voxel in the band around the zero level. */
static double add_shoal(const struct kernel_call *call, const struct star *phi, const int at[3])
{
    const struct penalty_arguments *arguments = call->arguments;
    const double height = phi->centre[at[COLUMNS]] / arguments->band, nearness = 1 - height * height;
    double slopes[3], flatness = 1;
    for (int a = 0; a < 3; a++) {
        slopes[a] = star_difference(phi, a, at[COLUMNS]) / (2 * arguments->boxes.spacing[a] * HEALTHY_SLOPE);
        flatness -= slopes[a] * slopes[a];
    }
    if (flatness <= 0)
        return 0;
    const double root = nearness * flatness, by_root = 2 * arguments->shoal * root;
    for (int a = 0; a < 3; a++)
        slopes[a] *= -by_root * nearness / (arguments->boxes.spacing[a] * HEALTHY_SLOPE);
    add_star_to_slab(call, at, -2 * by_root * flatness * height / arguments->band, slopes);
    return arguments->shoal * root * root;
}

static void add_shoals(const struct kernel_call *call)
{
    const struct penalty_arguments *arguments = call->arguments;
    for (int x = before_mirror(call, call->first - 1); x <= before_mirror(call, call->first + call->count); x++)
        for (int y = 0; y < arguments->boxes.voxels[ROWS]; y++) {
            const struct star phi = star_at(&call->operands[PENALTY_LEVEL_SET], x, y, 1);
            for (int z = 0; z < phi.columns; z++)
                if (fabs(phi.centre[z]) < arguments->band)
                    add_to_sum(call, x, add_shoal(call, &phi, (const int[]){x, y, z}));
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
void ISA_NAME(surface_penalty_cpu)(const struct kernel_call *call)
{
    const struct penalty_arguments *arguments = call->arguments;
    const struct boxes *boxes = &arguments->boxes;
    const int first = layer_of(boxes, before_mirror(call, call->first - 2));
    const int end = layer_of(boxes, before_mirror(call, call->first + call->count)) + 1;
    int lowest = first - arguments->box_reach[PLANES], beyond = end + arguments->box_reach[PLANES];
    if (call->operands[PENALTY_LEVEL_SET].shape.reflects) {
        lowest = lowest > 0 ? lowest : 0;
        beyond = beyond < boxes->count[PLANES] ? beyond : boxes->count[PLANES];
    }
    struct crossings crossings;
    memset(own_planes(call, PENALTY_GRADIENT), 0,
           call->count * shape_plane_bytes(call->operands[PENALTY_GRADIENT].shape));
    memset(own_planes(call, PENALTY_SUM), 0, call->count * sizeof(double));
    if (!crossings_find(&crossings, &call->operands[PENALTY_LEVEL_SET], boxes, lowest, beyond))
        return;
    struct group group = {.call = call, .crossings = &crossings};
    for (int layer = first; layer < end; layer++)
        for (int row = 0; row < boxes->count[ROWS]; row += TILE)
            for (int column = 0; column < boxes->count[COLUMNS]; column += TILE)
                add_tile(&group, (const int[]){layer, row, column});
    add_shoals(call);
}
