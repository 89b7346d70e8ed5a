#include "codelets/bloch/mode.h"

#include "runtime/task/task.h"

static void random_forces_cpu(const struct kernel_call *call)
{
    struct plane_table fields[NOISE_OPERANDS];
    if (tables_of(fields, call, NOISE_OPERANDS))
        FOR_EACH_POINT (at, call)
            draw_forces(fields, call->arguments, at);
}

static void mode_values_cpu(const struct kernel_call *call)
{
    struct plane_table fields[MODE_OPERANDS];
    if (tables_of(fields, call, MODE_OPERANDS))
        FOR_EACH_POINT (at, call)
            find_mode_values(fields, call->arguments, at);
}

static struct codelet forces_codelet = {
    .name = "random_forces", .cpu = random_forces_cpu, .hip = IF_HIP(random_forces_hip)};
REGISTER_CODELET(forces_codelet)
static struct codelet mode_codelet = {.name = "mode_values", .cpu = mode_values_cpu, .hip = IF_HIP(mode_values_hip)};
REGISTER_CODELET(mode_codelet)

int submit_random_forces(struct field *forces, const struct field *scale, int seed)
{
    const struct operand operands[] = {
        [NOISE_OUT] = {forces, ACCESS_WRITE, 0, 0}, [NOISE_SCALE] = {scale, ACCESS_READ, 0, 0}};
    return submit_tasks(&forces_codelet, operands, COUNT_OF(operands), &seed, sizeof seed);
}

int submit_mode_values(struct field *out, struct level_vector mode, const struct field *input,
                       const struct mode_arguments *arguments)
{
    const struct operand operands[] = {[MODE_OUT] = {out, ACCESS_WRITE, 0, 0},
                                       [MODE_IN] = {mode.nodes, ACCESS_READ, 0, 1},
                                       [MODE_IN + 1] = {mode.copies, ACCESS_READ, 0, 1},
                                       [MODE_INPUT] = {input, ACCESS_READ, 0, 0}};
    return submit_tasks(&mode_codelet, operands, COUNT_OF(operands), arguments, sizeof *arguments);
}
