#include "codelets/operator/effective_tensor.h"

#include "codelets/operator/states_submit.h"
#include "codelets/simd/isa.h"

typedef double real, scalar;
#include "codelets/operator/effective_tensor_formulas.h"

ISA_DISPATCH(effective_tensor_cpu)

static struct codelet tensor_codelet = {
    .name = "effective_tensor", .cpu = effective_tensor_cpu, .hip = IF_HIP(effective_tensor_hip)};
REGISTER_CODELET(tensor_codelet)

int submit_effective_tensor(const struct reduction *sums, const struct states *states, const struct field *weight,
                            int term)
{
    struct operand operands[] = {
        [STATES_OUT] = {sums->partial, ACCESS_WRITE, 0, 0}, [TENSOR_WEIGHT] = {weight, ACCESS_READ, 0, 0}};
    return submit_on_states(&tensor_codelet, operands, COUNT_OF(operands),
                            &(struct states_arguments){.states = states, .term = term});
}
