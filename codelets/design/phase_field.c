#include "codelets/design/phase_field.h"

#include "base/error.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(phase_field_cpu)

static struct codelet gradient_codelet = {
    .name = "regularization", .cpu = phase_field_cpu, .urgency = URGENCY_BACKGROUND};
REGISTER_CODELET(gradient_codelet)

static struct codelet product_codelet = {
    .name = "regularization_product", .cpu = phase_field_cpu, .urgency = URGENCY_BACKGROUND};
REGISTER_CODELET(product_codelet)

int submit_phase_field(const struct reduction *sum, struct field *gradient, const struct field *design,
                       const struct phase_field *energy)
{
    const struct operand operands[PHASE_FIELD_OPERANDS] = {
        [PHASE_FIELD_DESIGN] = {design, ACCESS_READ, 1, 1},
        [PHASE_FIELD_RESULT] = {.field = gradient, .access = ACCESS_WRITE},
        [PHASE_FIELD_PARTIAL] = {.field = sum->partial, .access = ACCESS_WRITE},
    };
    TRY(submit_tasks(&gradient_codelet, operands, COUNT_OF(operands), energy, sizeof *energy));
    return submit_reduction(sum);
}

int submit_phase_field_product(struct field *product, const struct field *design, const struct field *direction,
                               const struct phase_field *energy)
{
    const struct operand operands[PHASE_FIELD_OPERANDS] = {
        [PHASE_FIELD_DESIGN] = {design, ACCESS_READ, 1, 1},
        [PHASE_FIELD_DIRECTION] = {direction, ACCESS_READ, 1, 1},
        [PHASE_FIELD_RESULT] = {.field = product, .access = ACCESS_WRITE},
    };
    return submit_tasks(&product_codelet, operands, COUNT_OF(operands), energy, sizeof *energy);
}
