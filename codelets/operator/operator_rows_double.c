#include "codelets/operator/operator_rows.h"

void ISA_NAME(sweep_double)(const struct kernel_call *call)
{
    const struct sweep_arguments *arguments = call->arguments;
    struct sweep sweep;
    if (!prepare_sweep(&sweep, call, arguments->element->coupling))
        return;
    if (arguments->mode == SWEEP_PRODUCT)
        sweep_slab(sweep, SWEEP_PRODUCT);
    else
        sweep_slab(sweep, SWEEP_RESIDUAL);
}
