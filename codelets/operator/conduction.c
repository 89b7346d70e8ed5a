#include "codelets/operator/conduction.h"

#include "codelets/operator/conduction_arguments.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(conduction_cpu)

static struct codelet tensor_codelet = {
    .name = "conduction_tensor", .cpu = conduction_cpu, .hip = IF_HIP(conduction_hip)};
REGISTER_CODELET(tensor_codelet)
static struct codelet gradient_codelet = {
    .name = "conduction_gradient", .cpu = conduction_cpu, .hip = IF_HIP(conduction_hip)};
REGISTER_CODELET(gradient_codelet)
static struct codelet hessian_codelet = {
    .name = "conduction_hessian", .cpu = conduction_cpu, .hip = IF_HIP(conduction_hip)};
REGISTER_CODELET(hessian_codelet)

static int submit_job(enum energy_job job, struct field *out, const struct states *states,
                      const struct conduction_terms *terms)
{
    static struct codelet *const codelets[] = {
        [TENSOR] = &tensor_codelet, [SENSITIVITY] = &gradient_codelet, [HESSIAN] = &hessian_codelet};
    struct conduction_arguments arguments = {
        .job = job, .add = terms->add, .element = states->element, .gradients = states->strain[0]};
    for (int i = 0; i < MAX_COMPONENTS; i++)
        for (int j = 0; j < MAX_COMPONENTS; j++) {
            arguments.adjoint[i][j] = terms->adjoint.at[i][j];
            arguments.adjoint_change[i][j] = terms->adjoint_change.at[i][j];
        }
    const struct operand operands[] = {[CONDUCTION_OUT] = {out, terms->add ? ACCESS_UPDATE : ACCESS_WRITE, 0, 0},
                                       [CONDUCTION_STATE] = {states->displacement[0], ACCESS_READ, 0, 1},
                                       [CONDUCTION_STATE_CHANGE] = {terms->state_change, ACCESS_READ, 0, 1},
                                       [CONDUCTION_WEIGHT] = {terms->slope, ACCESS_READ, 0, 0},
                                       [CONDUCTION_CURVATURE] = {terms->curvature, ACCESS_READ, 0, 0},
                                       [CONDUCTION_DIRECTION] = {terms->direction, ACCESS_READ, 0, 0}};
    return submit_tasks(codelets[job], operands, COUNT_OF(operands), &arguments, sizeof arguments);
}

int submit_conduction_tensor(const struct reduction *sums, const struct states *states, const struct field *weight)
{
    return submit_job(TENSOR, sums->partial, states, &(struct conduction_terms){.slope = weight});
}

int submit_conduction_gradient(struct field *out, const struct states *states, const struct conduction_terms *terms)
{
    return submit_job(SENSITIVITY, out, states, terms);
}

int submit_conduction_hessian(struct field *out, const struct states *states, const struct conduction_terms *terms)
{
    return submit_job(HESSIAN, out, states, terms);
}
