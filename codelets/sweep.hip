#include "codelets/element_dispatch.h"
#include "codelets/sweep_blocks.h"

#include <type_traits>

/* Tuned on an H100. p1 needs more registers, and takes the plan of float64. */
using single_plan = block_plan<8, 2, 2, 2, 2>;
using double_plan = block_plan<12, 1, 1, 2, 2>;
using flat_plan = block_plan<4, 1, 4, 0, 1>;

template <typename real, int dim, bool p1>
static void launch_mode(const kernel_call *call)
{
    constexpr bool single = std::is_same_v<real, float>;
    using plan = std::conditional_t<dim == 2, flat_plan, std::conditional_t<single && !p1, single_plan, double_plan>>;
    const auto &arguments = *static_cast<const sweep_arguments *>(call->arguments);
    if (arguments.mode == SWEEP_PRODUCT)
        return launch_sweep<real, dim, p1, SWEEP_PRODUCT, false, plan>(call);
    if constexpr (single) {
        if (arguments.mode == SWEEP_PRESMOOTH)
            return launch_sweep<real, dim, p1, SWEEP_PRESMOOTH, false, plan>(call);
        if (arguments.mode == SWEEP_SMOOTH)
            return launch_sweep<real, dim, p1, SWEEP_SMOOTH, false, plan>(call);
        if (!arguments.strained && call->operands[SWEEP_X].segments && call->operands[SWEEP_LOAD].segments)
            return launch_sweep<real, dim, p1, SWEEP_RESIDUAL, false, plan>(call);
    }
    launch_sweep<real, dim, p1, SWEEP_RESIDUAL, true, plan>(call);
}

void sweep_hip(const kernel_call *call)
{
    const element_matrix *element = static_cast<const sweep_arguments *>(call->arguments)->element;
    with_element(element, call->operands[SWEEP_SCALE].shape.precision, [call](auto zero, auto dim, auto p1) {
        launch_mode<decltype(zero), decltype(dim)::value, decltype(p1)::value>(call);
    });
}
