#include "codelets/vector/pairs.h"

#include "base/error.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(pair_store_cpu)
static struct codelet store_codelet = {.name = "pair_store", .cpu = pair_store_cpu, .hip = IF_HIP(pair_store_hip)};
REGISTER_CODELET(store_codelet)

int submit_pair_store(const struct pairs *pairs, const struct design_point *from, const struct design_point *to)
{
    const struct pair_arguments arguments = {.newest = pairs->newest};
    const enum access access = pairs->filled == 1 ? ACCESS_WRITE : ACCESS_UPDATE;
    const struct operand operands[PAIR_OPERANDS] = {
        [VECTOR_U] = {.field = from->design},
        [VECTOR_V] = {.field = from->gradient},
        [VECTOR_DESIGN] = {.field = to->design},
        [VECTOR_GRADIENT] = {.field = to->gradient},
        [PAIR_CHANGES] = {.field = pairs->changes, .access = access},
        [PAIR_VECTORS] = {.field = pairs->steps, .access = access},
    };
    return submit_tasks(&store_codelet, operands, PAIR_OPERANDS, &arguments, sizeof arguments);
}

ISA_DISPATCH(pair_products_cpu)
static struct codelet products_codelet = {
    .name = "pair_products", .cpu = pair_products_cpu, .hip = IF_HIP(pair_products_hip)};
REGISTER_CODELET(products_codelet)

int submit_pair_products(const struct reduction *sums, const struct pairs *pairs, const struct field *vectors,
                         const struct field *u, const struct design_point *at)
{
    const struct pair_arguments arguments = {.filled = pairs->filled, .newest = pairs->newest};
    const struct operand operands[PAIR_OPERANDS] = {
        [VECTOR_U] = {.field = u},
        [VECTOR_DESIGN] = {.field = at->design},
        [VECTOR_GRADIENT] = {.field = at->gradient},
        [VECTOR_RESULT] = {.field = sums->partial, .access = ACCESS_WRITE},
        [PAIR_CHANGES] = {.field = pairs->changes},
        [PAIR_VECTORS] = {.field = vectors},
    };
    TRY(submit_tasks(&products_codelet, operands, PAIR_OPERANDS, &arguments, sizeof arguments));
    return submit_reduction(sums);
}

ISA_DISPATCH(pair_combine_cpu)
static struct codelet combine_codelet = {
    .name = "pair_combine", .cpu = pair_combine_cpu, .hip = IF_HIP(pair_combine_hip)};
REGISTER_CODELET(combine_codelet)

int submit_pair_combine(struct field *to, const struct field *u, const struct pairs *pairs, const struct field *vectors,
                        const struct pair_factors *factors, const struct design_point *at)
{
    const struct pair_arguments arguments = {.filled = pairs->filled, .factors = *factors};
    const struct operand operands[PAIR_OPERANDS] = {
        [VECTOR_U] = {.field = u, .access = to == u ? ACCESS_UPDATE : ACCESS_READ},
        [VECTOR_DESIGN] = {.field = at->design},
        [VECTOR_GRADIENT] = {.field = at->gradient},
        [VECTOR_RESULT] = {.field = to == u ? NULL : to, .access = ACCESS_WRITE},
        [PAIR_VECTORS] = {.field = vectors},
    };
    return submit_tasks(&combine_codelet, operands, PAIR_OPERANDS, &arguments, sizeof arguments);
}
