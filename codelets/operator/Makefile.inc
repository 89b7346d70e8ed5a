core_sources += \
    codelets/operator/conduction.c \
    codelets/operator/conduction.h \
    codelets/operator/conduction_arguments.h \
    codelets/operator/conduction_formulas.h \
    codelets/operator/corner_sum.c \
    codelets/operator/corner_sum.h \
    codelets/operator/corner_sum_formulas.h \
    codelets/operator/corner_sum_rows.h \
    codelets/operator/element.h \
    codelets/operator/element_dispatch.h \
    codelets/operator/element_matrix.h \
    codelets/operator/energy.c \
    codelets/operator/energy.h \
    codelets/operator/energy_arguments.h \
    codelets/operator/energy_formulas.h \
    codelets/operator/operator.c \
    codelets/operator/operator.h \
    codelets/operator/operator_arguments.h \
    codelets/operator/operator_blocks.h \
    codelets/operator/operator_formulas.h \
    codelets/operator/operator_rows.h \
    codelets/operator/simp.c \
    codelets/operator/simp.h \
    codelets/operator/simp_formulas.h \
    codelets/operator/turn.c \
    codelets/operator/turn.h \
    codelets/operator/turn_formulas.h

vector_sources += \
    codelets/operator/conduction_rows.c \
    codelets/operator/corner_sum_rows_double.c \
    codelets/operator/corner_sum_rows_single.c \
    codelets/operator/energy_rows.c \
    codelets/operator/operator_rows_double.c \
    codelets/operator/operator_rows_single.c \
    codelets/operator/simp_rows.c

hip_sources += \
    codelets/operator/conduction.hip \
    codelets/operator/corner_sum.hip \
    codelets/operator/energy.hip \
    codelets/operator/operator.hip \
    codelets/operator/simp.hip \
    codelets/operator/turn.hip
