#include "codelets/bloch/seam_formulas.h"
#include "runtime/task/points_launch.h"

void seam_operator_hip(const kernel_call *call)
{
    launch_points<SEAM_OPERANDS, seam_arguments, mend_operator>(call);
}

void seam_restrict_hip(const kernel_call *call)
{
    launch_points<SEAM_TRANSFER_OPERANDS, bloch_wave, mend_restriction>(call);
}

void seam_prolong_hip(const kernel_call *call)
{
    launch_points<SEAM_TRANSFER_OPERANDS, bloch_wave, mend_prolongation>(call);
}
