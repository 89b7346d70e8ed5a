#include "codelets/design/level_set.h"

#include "base/error.h"
#include "codelets/design/neighbours.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <math.h>

/* In voxels. A narrower ramp would let the surface feel the grid, and a wider one would bridge gaps. */
static const double RAMP_WIDTH = 1.5;

enum { OUT, OFFSET, ORIGIN, SOLID, EMPTY, DISPLACEMENT_OPERANDS };
enum { LEVEL_SET = 1, BY_DENSITY, RAMP_OPERANDS };

struct displacement_arguments {
    double range, rounding;
    bool chain;
};

/* max(value, least) with a rounded kink. Multiplies `slope` by its own. */
static double at_least(double value, double least, double rounding, double *slope)
{
    const double share = fmin(fmax((value - least + rounding) / (2 * rounding), 0), 1);
    *slope *= share;
    return share == 1 ? value : least + rounding * share * share;
}

static void displacement_cpu(const struct kernel_call *call)
{
    const struct displacement_arguments *arguments = call->arguments;
    const size_t count = shape_plane_values(call->operands[OUT].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *out = plane_at(&call->operands[OUT], x);
        const double *offset = plane_at(&call->operands[OFFSET], x), *origin = plane_at(&call->operands[ORIGIN], x);
        const double *solid = plane_at(&call->operands[SOLID], x), *empty = plane_at(&call->operands[EMPTY], x);
        for (size_t v = 0; v < count; v++) {
            double slope = arguments->range, phi = origin[v] + slope * (offset[v] - 0.5);
            if (solid)
                phi = at_least(phi, solid[v], arguments->rounding, &slope);
            if (empty)
                phi = -at_least(-phi, empty[v], arguments->rounding, &slope);
            out[v] = arguments->chain ? slope * out[v] : phi;
        }
    }
}

/* Where a voxel lies on the ramp, from 0 to 1, and the squared length of its star's differences. */
STARCELL_INLINE double ramp_position(const struct star *phi, int z, double difference[3], double *squares)
{
    *squares = 0;
    UNROLL
    for (int axis = PLANES; axis <= COLUMNS; axis++) {
        difference[axis] = star_difference(phi, axis, z);
        *squares += difference[axis] * difference[axis];
    }
    const double here = phi->centre[z];
    if (16 * here * here >= RAMP_WIDTH * RAMP_WIDTH * *squares)
        return here > 0;
    return 0.5 + 2 * here / (RAMP_WIDTH * sqrt(*squares));
}

static void ramp_cpu(const struct kernel_call *call)
{
    const struct shape shape = call->operands[OUT].shape;
    double *density = own_planes(call, OUT), difference[3], squares;
    for (int x = call->first; x < call->first + call->count; x++)
        for (int y = 0; y < shape.rows; y++) {
            const struct star phi = star_at(&call->operands[LEVEL_SET], x, y, 1);
            for (int z = 0; z < shape.columns; z++) {
                const double position = ramp_position(&phi, z, difference, &squares);
                *density++ = SMOOTH_STEP(position);
            }
        }
}

static void add_row_chain(const struct kernel_call *call, int x, int y)
{
    const double price = *(const double *)call->arguments, *by_density = row_at(&call->operands[BY_DENSITY], x, y);
    const struct star phi = star_at(&call->operands[LEVEL_SET], x, y, 1);
    for (int z = 0; z < phi.columns; z++) {
        double difference[3], squares;
        const double position = ramp_position(&phi, z, difference, &squares);
        if (position <= 0 || position >= 1)
            continue;
        const double by_position = (by_density[z] + price) * SMOOTH_STEP_SLOPE(position);
        for (int axis = PLANES; axis <= COLUMNS; axis++)
            difference[axis] *= by_position * (0.5 - position) / squares;
        add_star_to_slab(call, (const int[]){x, y, z}, 2 * by_position / (RAMP_WIDTH * sqrt(squares)), difference);
    }
}

static void ramp_chain_cpu(const struct kernel_call *call)
{
    for (int x = call->first - 1; x <= call->first + call->count; x++)
        for (int y = 0; y < call->operands[OUT].shape.rows; y++)
            add_row_chain(call, x, y);
}

static struct codelet displacement_codelet = {.name = "displacement", .cpu = displacement_cpu};
REGISTER_CODELET(displacement_codelet)
static struct codelet ramp_codelet = {.name = "ramp", .cpu = ramp_cpu};
REGISTER_CODELET(ramp_codelet)
static struct codelet ramp_chain_codelet = {.name = "ramp_chain", .cpu = ramp_chain_cpu};
REGISTER_CODELET(ramp_chain_codelet)

static int displace(struct field *out, const struct field *offset, const struct displacement *displacement, bool chain)
{
    const struct displacement_arguments arguments = {displacement->range, displacement->rounding, chain};
    const struct operand operands[DISPLACEMENT_OPERANDS] = {
        [OUT] = {.field = out, .access = chain ? ACCESS_UPDATE : ACCESS_WRITE},
        [OFFSET] = {.field = offset},
        [ORIGIN] = {.field = displacement->origin},
        [SOLID] = {.field = displacement->solid},
        [EMPTY] = {.field = displacement->empty}};
    return submit_tasks(&displacement_codelet, operands, DISPLACEMENT_OPERANDS, &arguments, sizeof arguments);
}

int submit_displacement(struct field *level_set, const struct field *offset, const struct displacement *displacement)
{
    return displace(level_set, offset, displacement, false);
}

int submit_displacement_chain(struct field *derivative, const struct field *offset,
                              const struct displacement *displacement)
{
    return displace(derivative, offset, displacement, true);
}

int submit_ramp(struct field *density, const struct field *level_set)
{
    const struct operand operands[] = {
        [OUT] = {.field = density, .access = ACCESS_WRITE}, [LEVEL_SET] = {level_set, ACCESS_READ, 1, 1}};
    return submit_tasks(&ramp_codelet, operands, COUNT_OF(operands), NULL, 0);
}

int submit_ramp_chain(struct field *by_level_set, const struct field *addend, const struct field *level_set,
                      const struct field *by_density, double price)
{
    const struct operand operands[RAMP_OPERANDS] = {[OUT] = {.field = by_level_set, .access = ACCESS_UPDATE},
                                                    [LEVEL_SET] = {level_set, ACCESS_READ, 2, 2},
                                                    [BY_DENSITY] = {by_density, ACCESS_READ, 1, 1}};
    TRY(submit_copy(by_level_set, addend));
    return submit_tasks(&ramp_chain_codelet, operands, RAMP_OPERANDS, &price, sizeof price);
}
