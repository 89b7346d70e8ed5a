/* The squared distance is a sum over the axes, so it is found one axis at a time. A crossing lies off the grid only
 * along its own edge, and that axis goes first. */
#include "codelets/geometry/distance.h"

#include "base/error.h"
#include "runtime/task/task.h"

#include <math.h>

enum { TO, LEVEL_SET, IN_PLANE, OPERANDS };
enum { PLANES, ROWS, COLUMNS };

struct arguments {
    struct voxel voxel;
    float far;    /* the square of the reach */
    int steps[3]; /* within the reach */
};

struct voxel grid_voxel(const struct grid *grid)
{
    const double unit = grid_largest_spacing(grid);
    return (struct voxel){{grid_spacing(grid, 0) / unit, grid->dim == 3 ? grid_spacing(grid, 1) / unit : 1,
                           grid_spacing(grid, grid->dim - 1) / unit}};
}

int planes_within(const struct field *field, struct voxel voxel, double length)
{
    return (int)fmin(ceil(length / voxel.edge[PLANES]) + 1, field_shape(field).planes);
}

static void fill(float *values, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static void lower(float *restrict to, const float *restrict from, size_t count, float added)
{
    enum { CHUNK = 16 }; /* a constant length is vectorised at -O2 */
    size_t i = 0;
    for (; i + CHUNK <= count; i += CHUNK)
        for (size_t lane = 0; lane < CHUNK; lane++)
            to[i + lane] = from[i + lane] + added < to[i + lane] ? from[i + lane] + added : to[i + lane];
    for (; i < count; i++)
        to[i] = from[i] + added < to[i] ? from[i] + added : to[i];
}

static float squared_length(const struct arguments *arguments, int axis, double steps)
{
    const double length = steps * arguments->voxel.edge[axis];
    return (float)(length * length);
}

/* Lowers a plane's squared distances to those by way of any voxel on the same line of `from`. */
static void spread(float *to, const float *from, struct shape shape, int axis, const struct arguments *arguments)
{
    const size_t count = shape_plane_values(shape), ring = axis == ROWS ? count : (size_t)shape.columns;
    const int points = axis == ROWS ? shape.rows : shape.columns;
    for (size_t start = 0; start < count; start += ring)
        for (int step = -arguments->steps[axis]; step <= arguments->steps[axis]; step++) {
            const size_t shift = (size_t)wrap_index(step, points) * (ring / (size_t)points);
            const float added = squared_length(arguments, axis, step);
            lower(to + start, from + start + shift, ring - shift, added);
            lower(to + start + ring - shift, from + start, shift, added);
        }
}

/* The squared distances along one axis of a plane to the crossings on the same line. */
static void measure_lines(float *to, const double *level, struct shape shape, int axis,
                          const struct arguments *arguments)
{
    const int points = axis == ROWS ? shape.rows : shape.columns, stride = axis == ROWS ? shape.columns : 1;
    fill(to, shape_plane_values(shape), arguments->far);
    for (int row = 0, i = 0; row < shape.rows; row++)
        for (int column = 0; column < shape.columns; column++, i++) {
            const int at = axis == ROWS ? row : column, line = i - at * stride;
            const double here = level[i], next = level[at + 1 < points ? i + stride : line];
            if ((here > 0) == (next > 0))
                continue;
            for (int step = -arguments->steps[axis]; step <= arguments->steps[axis] + 1; step++) {
                float *value = &to[line + wrap_index(at + step, points) * stride];
                const float squared = squared_length(arguments, axis, step - here / (here - next));
                *value = squared < *value ? squared : *value;
            }
        }
}

static void in_plane_cpu(const struct kernel_call *call)
{
    const struct arguments *arguments = call->arguments;
    const struct shape shape = call->operands[TO].shape;
    float *lines = kernel_scratch(shape_plane_bytes(shape));
    for (int x = call->first; lines && x < call->first + call->count; x++) {
        float *to = plane_at(&call->operands[TO], x);
        fill(to, shape_plane_values(shape), arguments->far);
        for (int axis = ROWS; axis <= COLUMNS; axis++) {
            measure_lines(lines, plane_at(&call->operands[LEVEL_SET], x), shape, axis, arguments);
            spread(to, lines, shape, ROWS + COLUMNS - axis, arguments);
        }
    }
}

/* measure_lines for the lines across the planes, into the task's own planes. */
static void measure_across(const struct kernel_call *call)
{
    const struct arguments *arguments = call->arguments;
    const size_t count = shape_plane_values(call->operands[TO].shape);
    const int steps = arguments->steps[PLANES], last = call->first + call->count - 1;
    double *to = own_planes(call, TO);
    for (size_t i = 0; i < count * (size_t)call->count; i++)
        to[i] = arguments->far;
    for (int x = call->first - steps - 1; x <= last + steps; x++) {
        const double *here = plane_at(&call->operands[LEVEL_SET], x);
        const double *next = plane_at(&call->operands[LEVEL_SET], x + 1);
        const int from = x - steps > call->first ? x - steps : call->first;
        for (size_t i = 0; i < count; i++) {
            if ((here[i] > 0) == (next[i] > 0))
                continue;
            for (int plane = from; plane <= last && plane <= x + steps + 1; plane++) {
                double *value = &to[(size_t)(plane - call->first) * count + i];
                const float squared = squared_length(arguments, PLANES, plane - x - here[i] / (here[i] - next[i]));
                *value = squared < *value ? squared : *value;
            }
        }
    }
}

static void distance_cpu(const struct kernel_call *call)
{
    const struct arguments *arguments = call->arguments;
    const struct shape shape = call->operands[TO].shape;
    const size_t count = shape_plane_values(shape);
    float *squared = kernel_scratch(2 * count * sizeof *squared);
    if (!squared)
        return;
    float *between = squared + count;
    measure_across(call);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *to = plane_at(&call->operands[TO], x);
        for (size_t i = 0; i < count; i++)
            squared[i] = between[i] = (float)to[i];
        spread(between, squared, shape, ROWS, arguments);
        spread(squared, between, shape, COLUMNS, arguments);
        for (int step = -arguments->steps[PLANES]; step <= arguments->steps[PLANES]; step++)
            lower(squared, plane_at(&call->operands[IN_PLANE], x + step), count,
                  squared_length(arguments, PLANES, step));
        const double *level = plane_at(&call->operands[LEVEL_SET], x);
        for (size_t i = 0; i < count; i++)
            to[i] = level[i] > 0 ? sqrtf(squared[i]) : -sqrtf(squared[i]);
    }
}

static struct codelet in_plane_codelet = {.name = "distance_in_planes", .cpu = in_plane_cpu};
REGISTER_CODELET(in_plane_codelet)
static struct codelet distance_codelet = {.name = "distance_across_planes", .cpu = distance_cpu};
REGISTER_CODELET(distance_codelet)

int submit_surface_distance(struct field *distance, struct field *spare, const struct field *level_set,
                            struct voxel voxel, double reach)
{
    const struct shape shape = field_shape(level_set);
    const int halves[3] = {shape.planes / 2, shape.rows / 2, shape.columns / 2};
    struct arguments arguments = {voxel, (float)(reach * reach), {0}};
    for (int axis = 0; axis < 3; axis++)
        arguments.steps[axis] = (int)fmin(reach / voxel.edge[axis], halves[axis]);
    const int halo = arguments.steps[PLANES] + 1;
    const struct operand in_plane[] = {[TO] = {spare, ACCESS_WRITE, 0, 0}, [LEVEL_SET] = {.field = level_set}};
    const struct operand across[OPERANDS] = {[TO] = {distance, ACCESS_WRITE, 0, 0},
                                             [LEVEL_SET] = {level_set, ACCESS_READ, halo, halo},
                                             [IN_PLANE] = {spare, ACCESS_READ, halo, halo}};
    TRY(submit_tasks(&in_plane_codelet, in_plane, COUNT_OF(in_plane), &arguments, sizeof arguments));
    return submit_tasks(&distance_codelet, across, OPERANDS, &arguments, sizeof arguments);
}

static void clearance_cpu(const struct kernel_call *call)
{
    const double radius = *(const double *)call->arguments;
    for (int x = call->first; x < call->first + call->count; x++) {
        double *voxels = plane_at(&call->operands[TO], x);
        const double *distance = plane_at(&call->operands[LEVEL_SET], x);
        for (size_t i = 0; i < shape_plane_values(call->operands[TO].shape); i++)
            voxels[i] = distance[i] > -radius;
    }
}

static struct codelet clearance_codelet = {.name = "clearance", .cpu = clearance_cpu};
REGISTER_CODELET(clearance_codelet)

int submit_clearance(struct field *voxels, const struct field *distance, double radius)
{
    const struct operand operands[] = {[TO] = {voxels, ACCESS_WRITE, 0, 0}, [LEVEL_SET] = {.field = distance}};
    return submit_tasks(&clearance_codelet, operands, COUNT_OF(operands), &radius, sizeof radius);
}
