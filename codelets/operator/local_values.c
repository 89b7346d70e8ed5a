#include "codelets/operator/local_values.h"

#include "runtime/task/task.h"

static void local_values_cpu(const struct kernel_call *call)
{
    struct plane_table fields[LOCAL_OPERANDS];
    if (tables_of(fields, call, LOCAL_OPERANDS))
        FOR_EACH_POINT (at, call)
            find_local_values(fields, call->arguments, at);
}

static struct codelet local_codelet = {
    .name = "local_values", .cpu = local_values_cpu, .hip = IF_HIP(local_values_hip)};
REGISTER_CODELET(local_codelet)

int submit_local_values(struct field *out, const struct local_sources *sources, const struct local_arguments *arguments)
{
    struct operand operands[LOCAL_OPERANDS] = {[LOCAL_OUT] = {out, ACCESS_WRITE, 0, 0},
                                               [LOCAL_SCALE] = {sources->scale, ACCESS_READ, 0, 0},
                                               [LOCAL_PRESSURE] = {sources->pressure, ACCESS_READ, 0, 0},
                                               [LOCAL_INPUT] = {sources->input, ACCESS_READ, 0, 0}};
    for (int b = 0; b < LOCAL_STATES; b++)
        if (arguments->shares[b] != 0)
            operands[LOCAL_FIRST + b] = (struct operand){sources->displacements[b], ACCESS_READ, 0, 1};
    return submit_tasks(&local_codelet, operands, LOCAL_OPERANDS, arguments, sizeof *arguments);
}
