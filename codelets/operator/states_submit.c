#include "codelets/operator/states_submit.h"

struct combination combine_states(const struct states *states, int a, const struct voigt_matrix *matrix)
{
    const int dim = states->element->dim, count = states->count;
    struct combination sum = {0};
    for (int i = 0; i < dim; i++)
        for (int b = 0; b < states_tensor_size(count, dim); b++) {
            const struct affine_modes *strain = &states->strain[term_load_case(count, b)];
            sum.share[i][b] = matrix->at[count == 1 ? i : a][b];
            for (int axis = 0; axis < dim; axis++)
                sum.strain.at[axis][i] += sum.share[i][b] * strain->at[axis][term_component(count, b, i)];
        }
    return sum;
}

struct combination pick_state(const struct states *states, int a)
{
    struct voigt_matrix identity = {0};
    for (int b = 0; b < MAX_STRAINS; b++)
        identity.at[b][b] = 1;
    return combine_states(states, a, &identity);
}

int submit_on_states(struct codelet *codelet, struct operand *operands, int operand_count,
                     const struct states_arguments *arguments)
{
    for (int b = 0; b < arguments->states->count; b++)
        operands[STATES_FIRST + b] = (struct operand){arguments->states->displacement[b], ACCESS_READ, 0, 1};
    return submit_tasks(codelet, operands, operand_count, arguments, sizeof *arguments);
}
