core_sources += \
    codelets/split/cycle.c \
    codelets/split/cycle_formulas.h \
    codelets/split/setup.c \
    codelets/split/setup_formulas.h \
    codelets/split/split.h \
    codelets/split/split_layout.h

vector_sources += \
    codelets/split/cycle_cpu.c

hip_sources += \
    codelets/split/cycle.hip \
    codelets/split/setup.hip
