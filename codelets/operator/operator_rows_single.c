#define KERNEL_SINGLE
#include "codelets/operator/operator_rows.h"

void ISA_NAME(sweep_single)(const struct kernel_call *call)
{
    const struct sweep_arguments *arguments = call->arguments;
    struct sweep sweep;
    if (!prepare_sweep(&sweep, call, arguments->element->coupling_single))
        return;
    if (arguments->mode == SWEEP_PRODUCT)
        sweep_slab(sweep, SWEEP_PRODUCT);
    else if (arguments->mode == SWEEP_RESIDUAL)
        sweep_slab(sweep, SWEEP_RESIDUAL);
    else if (arguments->mode == SWEEP_PRESMOOTH)
        sweep_slab(sweep, SWEEP_PRESMOOTH);
    else
        sweep_slab(sweep, SWEEP_SMOOTH);
}
