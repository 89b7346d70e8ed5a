core_sources += \
    codelets/add.c \
    codelets/add.h \
    codelets/bottom.c \
    codelets/bottom.h \
    codelets/bottom_formulas.h \
    codelets/cg.c \
    codelets/cg.h \
    codelets/cg_formulas.h \
    codelets/cg_rows.h \
    codelets/conduction.c \
    codelets/conduction.h \
    codelets/conduction_arguments.h \
    codelets/conduction_formulas.h \
    codelets/corner_sum.c \
    codelets/corner_sum.h \
    codelets/corner_sum_formulas.h \
    codelets/corner_sum_rows.h \
    codelets/element.h \
    codelets/element_dispatch.h \
    codelets/element_matrix.h \
    codelets/energy.c \
    codelets/energy.h \
    codelets/energy_arguments.h \
    codelets/energy_formulas.h \
    codelets/isa.c \
    codelets/isa.h \
    codelets/rows.h \
    codelets/simp.c \
    codelets/simp.h \
    codelets/simp_formulas.h \
    codelets/sweep.c \
    codelets/sweep.h \
    codelets/sweep_arguments.h \
    codelets/sweep_blocks.h \
    codelets/sweep_formulas.h \
    codelets/sweep_rows.h \
    codelets/transfer.c \
    codelets/transfer.h \
    codelets/transfer_formulas.h \
    codelets/turn.c \
    codelets/turn.h \
    codelets/turn_formulas.h \
    codelets/vector.h

vector_sources += \
    codelets/cg_rows_double.c \
    codelets/cg_rows_single.c \
    codelets/conduction_rows.c \
    codelets/corner_sum_rows_double.c \
    codelets/corner_sum_rows_single.c \
    codelets/energy_rows.c \
    codelets/simp_rows.c \
    codelets/sweep_rows_double.c \
    codelets/sweep_rows_single.c \
    codelets/transfer_rows.c

hip_sources += \
    codelets/bottom.hip \
    codelets/cg.hip \
    codelets/conduction.hip \
    codelets/corner_sum.hip \
    codelets/energy.hip \
    codelets/simp.hip \
    codelets/sweep.hip \
    codelets/transfer.hip \
    codelets/turn.hip

codelet_tests = \
    tests/codelets/test_backends

check_PROGRAMS += $(codelet_tests)
TESTS += $(codelet_tests)
