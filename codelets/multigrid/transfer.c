#include "codelets/multigrid/transfer.h"

#include "codelets/multigrid/transfer_formulas.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(prolong_cpu)
ISA_DISPATCH(restrict_cpu)

static struct codelet prolong_codelet = {.name = "prolong", .cpu = prolong_cpu, .hip = IF_HIP(prolong_hip)};
REGISTER_CODELET(prolong_codelet)
static struct codelet restrict_codelet = {
    .name = "restrict", .cpu = restrict_cpu, .hip = IF_HIP(restrict_hip), .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(restrict_codelet)
static struct codelet average_codelet = {.name = "average", .cpu = restrict_cpu, .hip = IF_HIP(restrict_hip)};
REGISTER_CODELET(average_codelet)

int submit_prolong(struct field *fine, const struct field *coarse)
{
    const struct operand operands[] = {
        [TRANSFER_OUT] = {fine, ACCESS_UPDATE, 0, 0}, [TRANSFER_IN] = coarse_operand(coarse)};
    return submit_tasks(&prolong_codelet, operands, COUNT_OF(operands), NULL, 0);
}

static int submit_coarsening(struct codelet *codelet, struct field *coarse, const struct field *fine, bool voxels)
{
    const struct operand operands[] = {
        [TRANSFER_OUT] = {coarse, ACCESS_WRITE, 0, 0}, [TRANSFER_IN] = fine_operand(fine, 1)};
    return submit_tasks(codelet, operands, COUNT_OF(operands), &voxels, sizeof voxels);
}

int submit_restrict(struct field *coarse, const struct field *fine)
{
    return submit_coarsening(&restrict_codelet, coarse, fine, false);
}

int submit_average(struct field *coarse, const struct field *fine)
{
    return submit_coarsening(&average_codelet, coarse, fine, true);
}
