#include "codelets/geometry/balance.h"

#include "base/error.h"
#include "runtime/task/task.h"

#include <string.h>

static int submit_balance(struct codelet *codelet, struct field *result, const struct field *u, struct balance_point at,
                          struct balance_terms terms)
{
    const struct operand operands[BALANCE_OPERANDS] = {
        [BALANCE_VECTOR] = {.field = u, .access = result == u ? ACCESS_UPDATE : ACCESS_READ},
        [BALANCE_DESIGN] = {.field = at.design == u ? NULL : at.design},
        [BALANCE_PINS] = {.field = at.pins},
        [BALANCE_GRADIENT] = {.field = at.gradient},
        [BALANCE_RESULT] = {.field = result == u ? NULL : result, .access = ACCESS_WRITE}};
    return submit_tasks(codelet, operands, BALANCE_OPERANDS, &terms, sizeof terms);
}

static void balance_sums_cpu(const struct kernel_call *call)
{
    const size_t count = shape_plane_values(call->operands[BALANCE_VECTOR].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct balance_values values = balance_values_at(call, x);
        double sums[BALANCE_SUMS] = {0};
        for (size_t i = 0; i < count; i++)
            add_balance_sums(sums, &values, i);
        memcpy(values.result, sums, sizeof sums);
    }
}

static struct codelet sums_codelet = {.name = "volume_sums", .cpu = balance_sums_cpu, .hip = IF_HIP(balance_sums_hip)};
REGISTER_CODELET(sums_codelet)

int submit_balance_sums(const struct reduction *sums, const struct field *u, struct balance_point at)
{
    TRY(submit_balance(&sums_codelet, sums->partial, u, at, (struct balance_terms){0}));
    return submit_reduction(sums);
}

static void balance_combine_cpu(const struct kernel_call *call)
{
    const struct balance_terms terms = *(const struct balance_terms *)call->arguments;
    const size_t count = shape_plane_values(call->operands[BALANCE_VECTOR].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct balance_values values = balance_values_at(call, x);
        for (size_t i = 0; i < count; i++)
            combine_balance(&values, i, terms);
    }
}

static struct codelet combine_codelet = {
    .name = "volume_shift", .cpu = balance_combine_cpu, .hip = IF_HIP(balance_combine_hip)};
REGISTER_CODELET(combine_codelet)

int submit_balance_combine(struct field *to, const struct field *u, struct balance_terms terms, struct balance_point at)
{
    return submit_balance(&combine_codelet, to, u, at, terms);
}
