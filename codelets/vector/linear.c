#include "codelets/vector/linear.h"

#include "codelets/simd/isa.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

ISA_DISPATCH(combination_cpu)
ISA_DISPATCH(inner_product_cpu)

static struct codelet combination_codelet = {
    .name = "combination", .cpu = combination_cpu, .hip = IF_HIP(combination_hip)};
REGISTER_CODELET(combination_codelet)
static struct codelet inner_product_codelet = {
    .name = "inner_product", .cpu = inner_product_cpu, .hip = IF_HIP(inner_product_hip)};
REGISTER_CODELET(inner_product_codelet)

int submit_combination(struct field *out, struct field *const *terms, const double *factors, int count)
{
    struct operand operands[COMBINATION_FIRST + MAX_LINEAR_TERMS] = {[COMBINATION_OUT] = {out, ACCESS_WRITE, 0, 0}};
    struct linear_factors used = {0};
    for (int t = 0; t < count; t++)
        if (factors[t] != 0) {
            operands[COMBINATION_FIRST + used.count] = (struct operand){terms[t], ACCESS_READ, 0, 0};
            used.at[used.count++] = factors[t];
        }
    if (used.count == 0)
        return submit_zero(out);
    return submit_tasks(&combination_codelet, operands, COMBINATION_FIRST + used.count, &used, sizeof used);
}

int submit_inner_products(const struct reduction *sums, const struct field *left, const struct field *const *rights)
{
    struct operand operands[INNER_FIRST + MAX_LINEAR_TERMS] = {
        [INNER_SUM] = {sums->partial, ACCESS_WRITE, 0, 0}, [INNER_LEFT] = {left, ACCESS_READ, 0, 0}};
    for (int r = 0; r < sums->width; r++)
        operands[INNER_FIRST + r] = (struct operand){rights[r], ACCESS_READ, 0, 0};
    return submit_tasks(&inner_product_codelet, operands, INNER_FIRST + sums->width, NULL, 0);
}
