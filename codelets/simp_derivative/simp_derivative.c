#include "codelets/simp_derivative/simp_derivative.h"

#include "codelets/simp_derivative/simp_derivative_formulas.h"
#include "runtime/task/task.h"

/* Memory limits this loop, so it needs no build per instruction set. */
static void simp_derivative_cpu(const struct kernel_call *call)
{
    const bool first = *(const bool *)call->arguments;
    const int count = (int)shape_plane_values(call->operands[DERIVATIVE_ACCUMULATOR].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *restrict accumulator = plane_at(&call->operands[DERIVATIVE_ACCUMULATOR], x);
        const double *restrict slope = plane_at(&call->operands[DERIVATIVE_SLOPE], x);
        const double *restrict sensitivity = plane_at(&call->operands[DERIVATIVE_SENSITIVITY], x);
        for (int i = 0; i < count; i++)
            add_simp_derivative(&accumulator[i], slope[i], sensitivity[i], first);
    }
}

static struct codelet derivative_codelet = {
    .name = "simp_derivative", .cpu = simp_derivative_cpu, .hip = IF_HIP(simp_derivative_hip)};
REGISTER_CODELET(derivative_codelet)

int submit_simp_derivative(struct field *accumulator, const struct field *slope, const struct field *sensitivity,
                           bool first)
{
    const struct operand operands[] = {
        [DERIVATIVE_ACCUMULATOR] = {accumulator, first ? ACCESS_WRITE : ACCESS_UPDATE, 0, 0},
        [DERIVATIVE_SLOPE] = {slope, ACCESS_READ, 0, 0},
        [DERIVATIVE_SENSITIVITY] = {sensitivity, ACCESS_READ, 0, 0}};
    return submit_tasks(&derivative_codelet, operands, COUNT_OF(operands), &first, sizeof first);
}
