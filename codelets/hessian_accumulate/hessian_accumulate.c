#include "codelets/hessian_accumulate/hessian_accumulate.h"

#include "codelets/operator/states_submit.h"
#include "codelets/simd/isa.h"

typedef double real, scalar;
#include "codelets/hessian_accumulate/hessian_accumulate_formulas.h"

ISA_DISPATCH(hessian_accumulate_cpu)

static struct codelet hessian_codelet = {
    .name = "hessian_accumulate", .cpu = hessian_accumulate_cpu, .hip = IF_HIP(hessian_accumulate_hip)};
REGISTER_CODELET(hessian_codelet)

int submit_hessian_accumulate(struct field *accumulator, const struct states *states, int a,
                              const struct hessian_terms *terms)
{
    struct operand operands[] = {[STATES_OUT] = {accumulator, terms->first ? ACCESS_WRITE : ACCESS_UPDATE, 0, 0},
                                 [STATES_CHANGE] = {terms->state_change, ACCESS_READ, 0, 1},
                                 [HESSIAN_SENSITIVITY] = {terms->sensitivity, ACCESS_READ, 0, 0},
                                 [HESSIAN_SLOPE] = {terms->slope, ACCESS_READ, 0, 0},
                                 [HESSIAN_CURVATURE] = {terms->curvature, ACCESS_READ, 0, 0},
                                 [HESSIAN_DIRECTION] = {terms->direction, ACCESS_READ, 0, 0}};
    const struct states_arguments arguments = {
        .states = states,
        .combinations = {[OWN_STATE] = pick_state(states, a),
                         [ADJOINT_STATE] = combine_states(states, a, terms->adjoint),
                         [ADJOINT_CHANGE] = combine_states(states, a, terms->adjoint_change)},
        .add = !terms->first};
    return submit_on_states(&hessian_codelet, operands, COUNT_OF(operands), &arguments);
}
