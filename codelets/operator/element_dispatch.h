/* Turns an element and a precision into template arguments. C++, for .hip files only. */
#ifndef STARCELL_CODELETS_OPERATOR_ELEMENT_DISPATCH_H
#define STARCELL_CODELETS_OPERATOR_ELEMENT_DISPATCH_H

#include "codelets/operator/element_matrix.h"
#include "runtime/task/launch.h"

#include <type_traits>

/* Calls launch(a zero of the operand's type, the dimension, whether the element is p1), the last two as types. */
template <typename Launch>
static void with_element(const element_matrix *element, const kernel_call *call, int operand, Launch launch)
{
    const auto with_type = [&](auto zero, auto dim) {
        if (element->type == ELEMENT_P1)
            launch(zero, dim, std::true_type());
        else
            launch(zero, dim, std::false_type());
    };
    const auto with_dim = [&](auto zero) {
        if (element->dim == 3)
            with_type(zero, std::integral_constant<int, 3>());
        else
            with_type(zero, std::integral_constant<int, 2>());
    };
    with_precision(call, operand, with_dim);
}

#endif
