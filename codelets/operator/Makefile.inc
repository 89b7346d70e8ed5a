core_sources += \
    codelets/operator/corner_sum.c \
    codelets/operator/corner_sum.h \
    codelets/operator/corner_sum_formulas.h \
    codelets/operator/corner_sum_rows.h \
    codelets/operator/effective_tensor.c \
    codelets/operator/effective_tensor.h \
    codelets/operator/effective_tensor_formulas.h \
    codelets/operator/element.h \
    codelets/operator/element_dispatch.h \
    codelets/operator/element_matrix.h \
    codelets/operator/local_values.c \
    codelets/operator/local_values.h \
    codelets/operator/local_values_formulas.h \
    codelets/operator/operator.c \
    codelets/operator/operator.h \
    codelets/operator/operator_arguments.h \
    codelets/operator/operator_blocks.h \
    codelets/operator/operator_formulas.h \
    codelets/operator/operator_rows.h \
    codelets/operator/states.h \
    codelets/operator/states_arguments.h \
    codelets/operator/states_blocks.h \
    codelets/operator/states_formulas.h \
    codelets/operator/states_rows.h \
    codelets/operator/states_submit.c \
    codelets/operator/states_submit.h \
    codelets/operator/turn.c \
    codelets/operator/turn.h \
    codelets/operator/turn_formulas.h

vector_sources += \
    codelets/operator/corner_sum_rows_double.c \
    codelets/operator/corner_sum_rows_single.c \
    codelets/operator/effective_tensor_rows.c \
    codelets/operator/operator_rows_double.c \
    codelets/operator/operator_rows_single.c

hip_sources += \
    codelets/operator/corner_sum.hip \
    codelets/operator/effective_tensor.hip \
    codelets/operator/local_values.hip \
    codelets/operator/operator.hip \
    codelets/operator/turn.hip
