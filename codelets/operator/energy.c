#include "codelets/operator/energy.h"

#include "codelets/operator/energy_arguments.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(effective_tensor_cpu)
ISA_DISPATCH(sensitivity_cpu)
ISA_DISPATCH(hessian_accumulate_cpu)

static struct codelet tensor_codelet = {
    .name = "effective_tensor", .cpu = effective_tensor_cpu, .hip = IF_HIP(effective_tensor_hip)};
REGISTER_CODELET(tensor_codelet)
static struct codelet sensitivity_codelet = {
    .name = "sensitivity", .cpu = sensitivity_cpu, .hip = IF_HIP(sensitivity_hip)};
REGISTER_CODELET(sensitivity_codelet)
static struct codelet hessian_codelet = {
    .name = "hessian_accumulate", .cpu = hessian_accumulate_cpu, .hip = IF_HIP(hessian_accumulate_hip)};
REGISTER_CODELET(hessian_codelet)

static struct blend blend_of(const struct states *states, const double *shares)
{
    struct blend blend = {0};
    for (int b = 0; b < strain_count(states->element->dim); b++) {
        blend.share[b] = shares[b];
        for (int axis = 0; axis < 3; axis++)
            for (int i = 0; i < MAX_COMPONENTS; i++)
                blend.strain.at[axis][i] += shares[b] * states->strain[b].at[axis][i];
    }
    return blend;
}

static int submit_energy(struct codelet *codelet, struct operand operands[ENERGY_OPERANDS],
                         struct energy_arguments *arguments)
{
    arguments->own_share[arguments->load_case] = 1;
    for (int b = 0; b < strain_count(arguments->states->element->dim); b++)
        operands[ENERGY_STATES + b] = (struct operand){arguments->states->displacement[b], ACCESS_READ, 0, 1};
    return submit_tasks(codelet, operands, ENERGY_OPERANDS, arguments, sizeof *arguments);
}

int submit_effective_tensor(const struct reduction *sums, const struct states *states, const struct field *weight)
{
    struct operand operands[ENERGY_OPERANDS] = {
        [ENERGY_OUT] = {sums->partial, ACCESS_WRITE, 0, 0}, [ENERGY_WEIGHT] = {weight, ACCESS_READ, 0, 0}};
    return submit_energy(&tensor_codelet, operands, &(struct energy_arguments){.states = states});
}

static int submit_adjoint_work(struct field *out, const struct states *states, int a, const double *adjoint, bool add)
{
    struct operand operands[ENERGY_OPERANDS] = {[ENERGY_OUT] = {out, add ? ACCESS_UPDATE : ACCESS_WRITE, 0, 0}};
    struct energy_arguments arguments = {
        .states = states, .load_case = a, .add = add, .adjoint = blend_of(states, adjoint)};
    return submit_energy(&sensitivity_codelet, operands, &arguments);
}

int submit_sensitivity(struct field *sensitivity, const struct states *states, int a, const double *adjoint)
{
    return submit_adjoint_work(sensitivity, states, a, adjoint, false);
}

int submit_sensitivity_sum(struct field *sum, const struct states *states, int a, const double *adjoint)
{
    return submit_adjoint_work(sum, states, a, adjoint, a > 0);
}

int submit_hessian_accumulate(struct field *accumulator, const struct states *states, int a,
                              const struct hessian_terms *terms)
{
    struct operand operands[ENERGY_OPERANDS] = {
        [ENERGY_OUT] = {accumulator, a == 0 ? ACCESS_WRITE : ACCESS_UPDATE, 0, 0},
        [ENERGY_STATE_CHANGE] = {terms->state_change, ACCESS_READ, 0, 1},
        [ENERGY_WEIGHT] = {terms->slope, ACCESS_READ, 0, 0},
        [ENERGY_CURVATURE] = {terms->curvature, ACCESS_READ, 0, 0},
        [ENERGY_DIRECTION] = {terms->direction, ACCESS_READ, 0, 0},
        [ENERGY_SENSITIVITY] = {terms->sensitivity, ACCESS_READ, 0, 0}};
    struct energy_arguments arguments = {
        states, a, a > 0, blend_of(states, terms->adjoint), blend_of(states, terms->adjoint_change), {0}};
    return submit_energy(&hessian_codelet, operands, &arguments);
}
