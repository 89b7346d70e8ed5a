#include "codelets/geometry/morphology.h"

#include "runtime/task/task.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* A voxel whose centre lies on the ball's surface belongs to it, in spite of rounding. */
static const double SLACK = 1 + 1e-9;

enum { TO, FROM, OPERANDS };
enum { PLANES, ROWS, COLUMNS };

struct arguments {
    struct ball ball;
    double level;
    bool solid; /* the phase that spreads */
};

static int axis_reach(const struct ball *ball, int axis)
{
    return (int)(ball->radius[axis] * SLACK);
}

int ball_reach(const struct ball *ball, int x, int y)
{
    const double left = SLACK - pow(x / ball->radius[PLANES], 2) - pow(y / ball->radius[ROWS], 2);
    return left < 0 ? -1 : (int)(ball->radius[COLUMNS] * sqrt(left));
}

/* For each voxel, how far along its row the nearest one of the spreading phase is, if the ball reaches that far. */
static void measure_row(uint16_t *distance, const double *row, int columns, const struct arguments *arguments)
{
    const int far = axis_reach(&arguments->ball, COLUMNS) + 1;
    for (int z = -far, run = far; z < columns; z++) {
        run = (row[wrap_index(z, columns)] > arguments->level) == arguments->solid ? 0 : run + (run < far);
        if (z >= 0)
            distance[z] = (uint16_t)run;
    }
    for (int z = columns + far - 1, run = far; z >= 0; z--) {
        const int here = wrap_index(z, columns);
        run = distance[here] <= run ? distance[here] : run + 1;
        distance[here] = (uint16_t)run;
    }
}

static void mark_near(uint16_t *restrict near, const uint16_t *restrict distance, size_t count, uint16_t reach)
{
    enum { CHUNK = 16 }; /* a constant length is vectorised at -O2 */
    size_t i = 0;
    for (; i + CHUNK <= count; i += CHUNK)
        for (size_t lane = 0; lane < CHUNK; lane++)
            near[i + lane] |= distance[i + lane] <= reach;
    for (; i < count; i++)
        near[i] |= distance[i] <= reach;
}

/* Marks what the ball's rows in one plane reach. */
static void mark_plane(uint16_t *near, const uint16_t *distance, struct shape shape, const struct ball *ball, int x)
{
    const size_t count = shape_plane_values(shape);
    for (int y = -axis_reach(ball, ROWS); y <= axis_reach(ball, ROWS); y++) {
        const int reach = ball_reach(ball, x, y);
        if (reach < 0)
            continue;
        const size_t shift = (size_t)wrap_index(y, shape.rows) * shape.columns;
        mark_near(near, distance + shift, count - shift, (uint16_t)reach);
        mark_near(near + count - shift, distance, shift, (uint16_t)reach);
    }
}

static void morphology_cpu(const struct kernel_call *call)
{
    const struct arguments *arguments = call->arguments;
    const struct shape shape = call->operands[TO].shape;
    const size_t count = shape_plane_values(shape);
    const int reach = axis_reach(&arguments->ball, PLANES), window = 2 * reach + 1;
    uint16_t *near = kernel_scratch((1 + (size_t)window) * count * sizeof *near);
    if (!near)
        return;

    uint16_t *distances = near + count; /* of the last `window` planes, in a ring */
    for (int read = 0; read < call->count + 2 * reach; read++) {
        const double *from = plane_at(&call->operands[FROM], call->first - reach + read);
        for (size_t row = 0; row < count; row += (size_t)shape.columns)
            measure_row(distances + (size_t)(read % window) * count + row, from + row, shape.columns, arguments);
        if (read < 2 * reach)
            continue;
        memset(near, 0, count * sizeof *near);
        for (int x = -reach; x <= reach; x++)
            mark_plane(near, distances + (size_t)((read - reach + x) % window) * count, shape, &arguments->ball, x);
        double *to = plane_at(&call->operands[TO], call->first + read - 2 * reach);
        for (size_t i = 0; i < count; i++)
            to[i] = near[i] == arguments->solid;
    }
}

static struct codelet morphology_codelet = {.name = "morphology", .cpu = morphology_cpu};
REGISTER_CODELET(morphology_codelet)

static int submit_morphology(struct field *to, const struct field *from, struct arguments arguments)
{
    const int reach = axis_reach(&arguments.ball, PLANES), planes = field_shape(from).planes;
    const int halo = reach < planes ? reach : planes;
    const struct operand operands[OPERANDS] = {
        [TO] = {to, ACCESS_WRITE, 0, 0}, [FROM] = {from, ACCESS_READ, halo, halo}};
    return submit_tasks(&morphology_codelet, operands, OPERANDS, &arguments, sizeof arguments);
}

int submit_erosion(struct field *to, const struct field *from, double level, struct ball ball)
{
    return submit_morphology(to, from, (struct arguments){ball, level, false});
}

int submit_dilation(struct field *to, const struct field *from, double level, struct ball ball)
{
    return submit_morphology(to, from, (struct arguments){ball, level, true});
}
