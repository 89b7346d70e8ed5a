core_sources += \
    codelets/vector/add.c \
    codelets/vector/add.h \
    codelets/vector/add_kernels.h \
    codelets/vector/cg.c \
    codelets/vector/cg.h \
    codelets/vector/cg_error.h \
    codelets/vector/cg_formulas.h \
    codelets/vector/cg_rows.h \
    codelets/vector/linear.c \
    codelets/vector/linear.h \
    codelets/vector/linear_kernels.h \
    codelets/vector/metric.c \
    codelets/vector/metric.h \
    codelets/vector/metric_formulas.h \
    codelets/vector/pairs.c \
    codelets/vector/pairs.h \
    codelets/vector/vector.c \
    codelets/vector/vector.h \
    codelets/vector/vector_formulas.h \
    codelets/vector/vector_kernels.h \
    codelets/vector/vector_lanes.h \
    codelets/vector/vector_values.h

vector_sources += \
    codelets/vector/cg_rows_double.c \
    codelets/vector/cg_rows_single.c \
    codelets/vector/linear_rows.c \
    codelets/vector/metric_cpu.c \
    codelets/vector/pairs_cpu.c \
    codelets/vector/vector_cpu.c

hip_sources += \
    codelets/vector/add.hip \
    codelets/vector/cg.hip \
    codelets/vector/linear.hip \
    codelets/vector/metric.hip \
    codelets/vector/pairs.hip \
    codelets/vector/vector.hip
