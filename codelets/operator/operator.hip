#include "codelets/operator/element_dispatch.h"
#include "codelets/operator/operator_blocks.h"

#include <type_traits>

/* Tuned on an H100. The more bytes a mode moves per voxel, the less far ahead the cache can hold them. */
template <typename real, int dim, bool p1, int terms, operator_mode mode, bool strained>
static void launch_planned(const kernel_call *call)
{
    constexpr int ahead = mode == OPERATOR_PRODUCT || strained ? 2 : 1, unroll = mode == OPERATOR_PRODUCT ? 4 : 2;
    constexpr int groups = terms == 1 ? 10 : 8; /* a second term needs more registers */
    using solid_plan = std::conditional_t<std::is_same_v<real, float> && !p1, block_plan<groups, 1, 2, ahead, unroll>,
                                          block_plan<12, 1, 1, ahead, 2>>;
    using plan = std::conditional_t<dim == 3, solid_plan, block_plan<4, 1, 4, 0, 1>>;
    launch_operator<real, dim, p1, terms, mode, strained, plan>(call);
}

template <typename real, int dim, bool p1, int terms>
static void launch_mode(const kernel_call *call)
{
    const auto &arguments = *static_cast<const operator_arguments *>(call->arguments);
    if (arguments.mode == OPERATOR_PRODUCT)
        return launch_planned<real, dim, p1, terms, OPERATOR_PRODUCT, false>(call);
    if constexpr (std::is_same_v<real, float>) {
        if (arguments.mode == OPERATOR_PRESMOOTH)
            return launch_planned<real, dim, p1, terms, OPERATOR_PRESMOOTH, false>(call);
        if (arguments.mode == OPERATOR_SMOOTH)
            return launch_planned<real, dim, p1, terms, OPERATOR_SMOOTH, false>(call);
        if (!arguments.strained && call->operands[OPERATOR_X].segments && call->operands[OPERATOR_LOAD].segments)
            return launch_planned<real, dim, p1, terms, OPERATOR_RESIDUAL, false>(call);
    }
    launch_planned<real, dim, p1, terms, OPERATOR_RESIDUAL, true>(call);
}

void operator_hip(const kernel_call *call)
{
    const element_matrix *element = static_cast<const operator_arguments *>(call->arguments)->element;
    with_element(element, call, OPERATOR_SCALE, [call](auto zero, auto dim, auto p1) {
        if (call->operands[OPERATOR_SCALE].shape.components == 1)
            launch_mode<decltype(zero), decltype(dim)::value, decltype(p1)::value, 1>(call);
        else
            launch_mode<decltype(zero), decltype(dim)::value, decltype(p1)::value, MAX_TERMS>(call);
    });
}
