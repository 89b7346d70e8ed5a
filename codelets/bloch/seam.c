#include "codelets/bloch/seam.h"

#include "base/error.h"
#include "codelets/multigrid/transfer.h"

#include <string.h>

static void operator_cpu(const struct kernel_call *call)
{
    const struct seam_arguments *seam = call->arguments;
    struct plane_table fields[SEAM_OPERANDS];
    if (tables_of(fields, call, SEAM_OPERANDS))
        FOR_EACH_SEAM_POINT (at, call, &seam->wave)
            mend_operator(fields, seam, at);
}

static void restrict_cpu(const struct kernel_call *call)
{
    struct plane_table fields[SEAM_TRANSFER_OPERANDS];
    if (tables_of(fields, call, SEAM_TRANSFER_OPERANDS))
        FOR_EACH_SEAM_POINT (at, call, call->arguments)
            mend_restriction(fields, call->arguments, at);
}

static void prolong_cpu(const struct kernel_call *call)
{
    struct plane_table fields[SEAM_TRANSFER_OPERANDS];
    if (tables_of(fields, call, SEAM_TRANSFER_OPERANDS))
        FOR_EACH_SEAM_POINT (at, call, call->arguments)
            mend_prolongation(fields, call->arguments, at);
}

static struct codelet operator_codelet = {
    .name = "seam_operator", .cpu = operator_cpu, .hip = IF_HIP(seam_operator_hip)};
REGISTER_CODELET(operator_codelet)
static struct codelet restrict_codelet = {
    .name = "seam_restrict", .cpu = restrict_cpu, .hip = IF_HIP(seam_restrict_hip)};
REGISTER_CODELET(restrict_codelet)
static struct codelet prolong_codelet = {.name = "seam_prolong", .cpu = prolong_cpu, .hip = IF_HIP(seam_prolong_hip)};
REGISTER_CODELET(prolong_codelet)

static bool has_seam(const struct bloch_wave *wave)
{
    return wave->turns[0] || wave->turns[1] || wave->turns[2];
}

int submit_seam_operator(struct level_vector out, const struct bloch_wave *wave, const struct corner_matrix *elements,
                         const struct field *scale, const struct seam_step *step)
{
    const bool presmooths = step->mode == OPERATOR_PRESMOOTH;
    const struct operand operands[] = {
        [SEAM_OUT] = {out.nodes, ACCESS_UPDATE, 0, 0},
        [SEAM_OUT + 1] = {out.copies, ACCESS_UPDATE, 0, 0},
        [SEAM_IN] = {step->x.nodes, ACCESS_READ, 1, 1},
        [SEAM_IN + 1] = {step->x.copies, ACCESS_READ, 1, 1},
        [SEAM_SCALE] = {scale, ACCESS_READ, 1, 0},
        [SEAM_INVERSE] = {step->steps ? step->steps->inverse_diagonal : NULL, ACCESS_READ, presmooths, presmooths}};
    struct seam_arguments seam = {.wave = *wave, .mode = step->mode};
    if (step->steps) {
        memcpy(seam.first_weight, step->steps[0].weight, sizeof seam.first_weight);
        memcpy(seam.weight, step->steps[presmooths].weight, sizeof seam.weight);
    }
    for (; has_seam(wave) && seam.term < field_shape(scale).components; seam.term++) {
        seam.element = elements[seam.term];
        TRY(submit_tasks(&operator_codelet, operands, COUNT_OF(operands), &seam, sizeof seam));
    }
    return STARCELL_OK;
}

static int submit_transfer(struct codelet *codelet, struct level_vector out, const struct bloch_wave *wave,
                           struct operand real_part, struct operand imaginary_part)
{
    const struct operand operands[] = {[SEAM_OUT] = {out.nodes, ACCESS_UPDATE, 0, 0},
                                       [SEAM_OUT + 1] = {out.copies, ACCESS_UPDATE, 0, 0},
                                       [SEAM_IN] = real_part,
                                       [SEAM_IN + 1] = imaginary_part};
    return has_seam(wave) ? submit_tasks(codelet, operands, COUNT_OF(operands), wave, sizeof *wave) : STARCELL_OK;
}

int submit_seam_restrict(struct level_vector coarse, const struct bloch_wave *wave, struct level_vector fine)
{
    return submit_transfer(&restrict_codelet, coarse, wave, fine_operand(fine.nodes, 1), fine_operand(fine.copies, 1));
}

int submit_seam_prolong(struct level_vector fine, const struct bloch_wave *wave, struct level_vector coarse)
{
    return submit_transfer(&prolong_codelet, fine, wave, coarse_operand(coarse.nodes), coarse_operand(coarse.copies));
}
