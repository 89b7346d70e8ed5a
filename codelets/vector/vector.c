#include "codelets/vector/vector.h"

#include "base/error.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(vector_combine_cpu)
static struct codelet combine_codelet = {
    .name = "vector_combine", .cpu = vector_combine_cpu, .hip = IF_HIP(vector_combine_hip)};
REGISTER_CODELET(combine_codelet)

int submit_vector_combine(struct field *to, double a, const struct field *u, double b, const struct field *v,
                          const struct design_point *at)
{
    const double factors[2] = {a, b};
    const struct operand operands[VECTOR_OPERANDS] = {
        [VECTOR_U] = {.field = u, .access = to == u ? ACCESS_UPDATE : ACCESS_READ},
        [VECTOR_V] = {.field = v},
        [VECTOR_DESIGN] = {.field = at ? at->design : NULL},
        [VECTOR_GRADIENT] = {.field = at ? at->gradient : NULL},
        [VECTOR_RESULT] = {.field = to == u ? NULL : to, .access = ACCESS_WRITE},
    };
    return submit_tasks(&combine_codelet, operands, VECTOR_OPERANDS, factors, sizeof factors);
}

ISA_DISPATCH(vector_products_cpu)
static struct codelet products_codelet = {
    .name = "vector_products", .cpu = vector_products_cpu, .hip = IF_HIP(vector_products_hip)};
REGISTER_CODELET(products_codelet)

int submit_vector_products(const struct reduction *sums, const struct field *u, const struct field *v,
                           const struct design_point *at)
{
    const struct operand operands[VECTOR_OPERANDS] = {
        [VECTOR_U] = {.field = u},
        [VECTOR_V] = {.field = v},
        [VECTOR_DESIGN] = {.field = at ? at->design : NULL},
        [VECTOR_GRADIENT] = {.field = at ? at->gradient : NULL},
        [VECTOR_RESULT] = {.field = sums->partial, .access = ACCESS_WRITE},
    };
    TRY(submit_tasks(&products_codelet, operands, VECTOR_OPERANDS, NULL, 0));
    return submit_reduction(sums);
}

ISA_DISPATCH(vector_step_cpu)
static struct codelet step_codelet = {.name = "vector_step", .cpu = vector_step_cpu, .hip = IF_HIP(vector_step_hip)};
REGISTER_CODELET(step_codelet)

int submit_vector_step(const struct reduction *sums, struct field *trial, const struct design_point *from,
                       double length, const struct field *direction)
{
    const struct operand operands[VECTOR_OPERANDS] = {
        [VECTOR_U] = {.field = direction},
        [VECTOR_V] = {.field = trial, .access = ACCESS_WRITE},
        [VECTOR_DESIGN] = {.field = from->design},
        [VECTOR_GRADIENT] = {.field = from->gradient},
        [VECTOR_RESULT] = {.field = sums->partial, .access = ACCESS_WRITE},
    };
    TRY(submit_tasks(&step_codelet, operands, VECTOR_OPERANDS, &length, sizeof length));
    return submit_reduction(sums);
}
