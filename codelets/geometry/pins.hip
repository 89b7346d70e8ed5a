#include "codelets/geometry/pins_formulas.h"
#include "runtime/task/values_launch.h"

struct apply_pins {
    double *values;
    const double *pins;
    double factor;

    __device__ void operator()(place at) const
    {
        apply_pin(values, pins, at.index, factor);
    }
};

void apply_pins_hip(const kernel_call *call)
{
    launch_values(
        call, apply_pins{own<double>(call, PINNED_VALUES), own<double>(call, PINNED_PINS), arguments_of<double>(call)});
}
