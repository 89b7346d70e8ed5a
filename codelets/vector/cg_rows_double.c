#include "codelets/vector/cg_rows.h"

void ISA_NAME(cg_direction_double)(const struct kernel_call *call)
{
    cg_direction_rows(call);
}

void ISA_NAME(cg_update_double)(const struct kernel_call *call)
{
    cg_update_rows(call);
}

void ISA_NAME(cg_correct_double)(const struct kernel_call *call)
{
    cg_correct_rows(call);
}
