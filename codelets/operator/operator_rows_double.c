#include "codelets/operator/operator_rows.h"

void ISA_NAME(operator_double)(const struct kernel_call *call)
{
    const struct operator_arguments *arguments = call->arguments;
    struct operator_task task;
    if (!prepare_task(&task, call))
        return;
    if (arguments->mode == OPERATOR_PRODUCT)
        apply_slab(task, OPERATOR_PRODUCT);
    else
        apply_slab(task, OPERATOR_RESIDUAL);
}
