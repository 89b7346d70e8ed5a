#include "codelets/split/split.h"

#include "codelets/multigrid/transfer.h"
#include "codelets/simd/isa.h"

typedef float real, scalar;
#include "codelets/split/cycle_formulas.h"

ISA_DISPATCH(split_operator_cpu)
ISA_DISPATCH(split_restrict_cpu)
ISA_DISPATCH(split_prolong_cpu)

static struct codelet operator_codelet = {
    .name = "split_operator", .cpu = split_operator_cpu, .hip = IF_HIP(split_operator_hip)};
REGISTER_CODELET(operator_codelet)
static struct codelet restrict_codelet = {.name = "split_restrict",
                                          .cpu = split_restrict_cpu,
                                          .hip = IF_HIP(split_restrict_hip),
                                          .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(restrict_codelet)
static struct codelet prolong_codelet = {
    .name = "split_prolong", .cpu = split_prolong_cpu, .hip = IF_HIP(split_prolong_hip)};
REGISTER_CODELET(prolong_codelet)

int submit_split_operator(struct level_vector out, const struct split_matrix *matrix, const struct split_step *step)
{
    const bool presmooth = step->mode == OPERATOR_PRESMOOTH;
    const struct level_vector x = presmooth ? step->load : step->x;
    struct step_arguments arguments = {.element = matrix->element, .mode = step->mode};
    for (int i = 0; i < MAX_COMPONENTS; i++) {
        arguments.first_weight[i] = presmooth ? (float)step->steps[0].weight[i] : 0;
        arguments.weight[i] = step->mode == OPERATOR_RESIDUAL ? 1 : (float)step->steps[presmooth].weight[i];
    }
    const struct operand operands[] = {[STEP_OUT] = {out.nodes, ACCESS_UPDATE, 0, 0},
                                       [STEP_OUT_COPIES] = {out.copies, ACCESS_WRITE, 0, 0},
                                       [STEP_X] = {x.nodes, ACCESS_READ, 1, 1},
                                       [STEP_X_COPIES] = {x.copies, ACCESS_READ, 1, 1},
                                       [STEP_LOAD] = {step->load.nodes, ACCESS_READ, 0, 0},
                                       [STEP_LOAD_COPIES] = {step->load.copies, ACCESS_READ, 0, 0},
                                       [STEP_CELLS] = {matrix->cells, ACCESS_READ, 1, 0},
                                       [STEP_LINKS] = {matrix->links, ACCESS_READ, 1, 1},
                                       [STEP_INVERSE] = {matrix->inverse_diagonal, ACCESS_READ, 1, 1}};
    return submit_tasks(&operator_codelet, operands, COUNT_OF(operands), &arguments, sizeof arguments);
}

int submit_split_restrict(struct level_vector coarse, const struct field *labels, struct level_vector fine,
                          struct split_levels levels)
{
    const struct operand operands[] = {[SPLIT_OUT] = {coarse.nodes, ACCESS_UPDATE, 0, 0},
                                       [SPLIT_OUT_COPIES] = {coarse.copies, ACCESS_WRITE, 0, 0},
                                       [SPLIT_IN] = fine_operand(fine.nodes, 1),
                                       [SPLIT_IN_COPIES] = fine_operand(fine.copies, 1),
                                       [SPLIT_LABELS] = {labels, ACCESS_READ, 0, 0}};
    return submit_tasks(&restrict_codelet, operands, COUNT_OF(operands), &levels, sizeof levels);
}

int submit_split_prolong(struct level_vector fine, const struct field *labels, struct level_vector coarse,
                         struct split_levels levels)
{
    const struct operand operands[] = {[SPLIT_OUT] = {fine.nodes, ACCESS_UPDATE, 0, 0},
                                       [SPLIT_OUT_COPIES] = {fine.copies, ACCESS_UPDATE, 0, 0},
                                       [SPLIT_IN] = coarse_operand(coarse.nodes),
                                       [SPLIT_IN_COPIES] = coarse_operand(coarse.copies),
                                       [SPLIT_LABELS] = coarse_operand(labels)};
    return submit_tasks(&prolong_codelet, operands, COUNT_OF(operands), &levels, sizeof levels);
}
