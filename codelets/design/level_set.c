#include "codelets/design/level_set.h"

#include "base/error.h"
#include "codelets/design/neighbours.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

static void displacement_cpu(const struct kernel_call *call)
{
    const struct displacement_values values = displacement_values_of(call);
    const size_t count = shape_plane_values(call->operands[DISPLACED].shape) * (size_t)call->count;
    for (size_t i = 0; i < count; i++)
        displace_value(&values, i);
}

static void ramp_cpu(const struct kernel_call *call)
{
    const struct shape shape = call->operands[RAMP_OUT].shape;
    double *density = own_planes(call, RAMP_OUT);
    for (int x = call->first; x < call->first + call->count; x++)
        for (int y = 0; y < shape.rows; y++) {
            const struct star phi = star_at(&call->operands[RAMP_LEVEL_SET], x, y, 1);
            for (int z = 0; z < shape.columns; z++) {
                const double position = place_on_ramp(&phi, z).position;
                *density++ = SMOOTH_STEP(position);
            }
        }
}

static void add_row_chain(const struct kernel_call *call, int x, int y)
{
    const double price = *(const double *)call->arguments;
    const double *by_density = row_at(&call->operands[RAMP_BY_DENSITY], x, y);
    const struct star phi = star_at(&call->operands[RAMP_LEVEL_SET], x, y, 1);
    for (int z = 0; z < phi.columns; z++) {
        const struct on_ramp at = place_on_ramp(&phi, z);
        if (is_off_ramp(&at))
            continue;
        const struct ramp_slopes slopes = ramp_slopes_of(&at, by_density[z] + price);
        add_star_to_slab(call, (const int[]){x, y, z}, slopes.by_value, slopes.by_difference);
    }
}

static void ramp_chain_cpu(const struct kernel_call *call)
{
    for (int x = before_mirror(call, call->first - 1); x <= before_mirror(call, call->first + call->count); x++)
        for (int y = 0; y < call->operands[RAMP_OUT].shape.rows; y++)
            add_row_chain(call, x, y);
}

static struct codelet displacement_codelet = {
    .name = "displacement", .cpu = displacement_cpu, .hip = IF_HIP(displacement_hip)};
REGISTER_CODELET(displacement_codelet)
static struct codelet ramp_codelet = {.name = "ramp", .cpu = ramp_cpu, .hip = IF_HIP(ramp_hip), .tabled = true};
REGISTER_CODELET(ramp_codelet)
static struct codelet ramp_chain_codelet = {
    .name = "ramp_chain", .cpu = ramp_chain_cpu, .hip = IF_HIP(ramp_chain_hip), .tabled = true};
REGISTER_CODELET(ramp_chain_codelet)

static int displace(struct field *out, const struct field *offset, const struct displacement *displacement, bool chain)
{
    const struct displacement_arguments arguments = {displacement->range, displacement->rounding, chain};
    const struct operand operands[DISPLACEMENT_OPERANDS] = {
        [DISPLACED] = {.field = out, .access = chain ? ACCESS_UPDATE : ACCESS_WRITE},
        [DISPLACEMENT_OFFSET] = {.field = offset},
        [DISPLACEMENT_ORIGIN] = {.field = displacement->origin},
        [FIXED_SOLID] = {.field = displacement->solid},
        [FIXED_VOID] = {.field = displacement->empty}};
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
        [RAMP_OUT] = {.field = density, .access = ACCESS_WRITE}, [RAMP_LEVEL_SET] = {level_set, ACCESS_READ, 1, 1}};
    return submit_tasks(&ramp_codelet, operands, COUNT_OF(operands), NULL, 0);
}

int submit_ramp_chain(struct field *by_level_set, const struct field *addend, const struct field *level_set,
                      const struct field *by_density, double price)
{
    const struct operand operands[RAMP_OPERANDS] = {[RAMP_OUT] = {.field = by_level_set, .access = ACCESS_UPDATE},
                                                    [RAMP_LEVEL_SET] = {level_set, ACCESS_READ, 2, 2},
                                                    [RAMP_BY_DENSITY] = {by_density, ACCESS_READ, 1, 1}};
    TRY(submit_copy(by_level_set, addend));
    return submit_tasks(&ramp_chain_codelet, operands, RAMP_OPERANDS, &price, sizeof price);
}
