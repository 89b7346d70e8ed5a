#include "codelets/sensitivity/sensitivity.h"

#include "codelets/operator/states_submit.h"
#include "codelets/simd/isa.h"

typedef double real, scalar;
#include "codelets/sensitivity/sensitivity_formulas.h"

ISA_DISPATCH(sensitivity_cpu)

static struct codelet sensitivity_codelet = {
    .name = "sensitivity", .cpu = sensitivity_cpu, .hip = IF_HIP(sensitivity_hip)};
REGISTER_CODELET(sensitivity_codelet)

int submit_sensitivity(struct field *sensitivity, const struct states *states, int a,
                       const struct voigt_matrix *adjoint)
{
    struct operand operands[STATES_OPERANDS] = {[STATES_OUT] = {sensitivity, ACCESS_WRITE, 0, 0}};
    const struct states_arguments arguments = {
        .states = states,
        .combinations = {[OWN_STATE] = pick_state(states, a), [ADJOINT_STATE] = combine_states(states, a, adjoint)}};
    return submit_on_states(&sensitivity_codelet, operands, COUNT_OF(operands), &arguments);
}
