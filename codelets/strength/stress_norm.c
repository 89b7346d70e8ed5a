#include "codelets/strength/stress_norm.h"

#include "runtime/task/task.h"

static void stress_norm_cpu(const struct kernel_call *call)
{
    struct plane_table fields[NORM_OPERANDS];
    if (tables_of(fields, call, NORM_OPERANDS))
        FOR_EACH_POINT (at, call)
            add_stress_power(fields, call->arguments, at, sums_of_plane(call, NORM_OPERANDS, at));
}

static void adjoint_load_cpu(const struct kernel_call *call)
{
    struct plane_table fields[ADJOINT_OPERANDS];
    if (tables_of(fields, call, ADJOINT_OPERANDS))
        FOR_EACH_POINT (at, call)
            gather_adjoint_load(fields, call->arguments, at);
}

static struct codelet norm_codelet = {.name = "stress_norm", .cpu = stress_norm_cpu, .hip = IF_HIP(stress_norm_hip)};
REGISTER_CODELET(norm_codelet)
static struct codelet load_codelet = {.name = "adjoint_load", .cpu = adjoint_load_cpu, .hip = IF_HIP(adjoint_load_hip)};
REGISTER_CODELET(load_codelet)

int submit_stress_norm(const struct reduction *sums, const struct field *scale, const struct field *state,
                       const struct norm_arguments *arguments, const struct norm_derivatives *derivatives)
{
    const struct operand operands[] = {
        [NORM_SCALE] = {scale, ACCESS_READ, 0, 0},
        [NORM_STATE] = {state, ACCESS_READ, 0, 1},
        [NORM_BY_STRAIN] = {derivatives ? derivatives->by_strain : NULL, ACCESS_WRITE, 0, 0},
        [NORM_BY_SCALE] = {derivatives ? derivatives->by_scale : NULL, ACCESS_WRITE, 0, 0},
        [NORM_OPERANDS] = {sums->partial, ACCESS_WRITE, 0, 0}};
    return submit_tasks(&norm_codelet, operands, COUNT_OF(operands), arguments, sizeof *arguments);
}

int submit_adjoint_load(struct field *load, const struct field *by_strain, const struct local_arguments *local)
{
    const struct operand operands[] = {
        [ADJOINT_LOAD] = {load, ACCESS_WRITE, 0, 0}, [ADJOINT_BY_STRAIN] = {by_strain, ACCESS_READ, 1, 0}};
    return submit_tasks(&load_codelet, operands, COUNT_OF(operands), local, sizeof *local);
}
