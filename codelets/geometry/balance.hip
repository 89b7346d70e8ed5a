#include "codelets/geometry/balance_formulas.h"
#include "runtime/task/values_launch.h"

struct sum_balance {
    balance_values values;

    __device__ void operator()(place at, double *sums) const
    {
        add_balance_sums(sums, &values, at.index);
    }
};

void balance_sums_hip(const kernel_call *call)
{
    launch_summing<BALANCE_SUMS>(call, BALANCE_RESULT, sum_balance{balance_values_at(call, call->first)});
}

struct shift_balance {
    balance_values values;
    balance_terms terms;

    __device__ void operator()(place at) const
    {
        combine_balance(&values, at.index, terms);
    }
};

void balance_combine_hip(const kernel_call *call)
{
    launch_values(call, shift_balance{balance_values_at(call, call->first), arguments_of<balance_terms>(call)});
}
