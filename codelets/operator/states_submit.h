/* What the submit functions of the codelets that march over the states have in common. */
#ifndef STARCELL_CODELETS_OPERATOR_STATES_SUBMIT_H
#define STARCELL_CODELETS_OPERATOR_STATES_SUBMIT_H

#include "codelets/operator/states_arguments.h"
#include "runtime/task/task.h"

/* The sum over b of matrix_ab w_b. */
struct combination combine_states(const struct states *states, int a, const struct voigt_matrix *matrix);
/* w_a as a combination, since picking a state by its index would cost a GPU its registers. */
struct combination pick_state(const struct states *states, int a);

/* submit_tasks, with the states filled in as the operands from STATES_FIRST on. */
int submit_on_states(struct codelet *codelet, struct operand *operands, int operand_count,
                     const struct states_arguments *arguments);

#endif
