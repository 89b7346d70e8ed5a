core_sources += \
    codelets/sensitivity/sensitivity.c \
    codelets/sensitivity/sensitivity.h \
    codelets/sensitivity/sensitivity_formulas.h

vector_sources += \
    codelets/sensitivity/sensitivity_rows.c

hip_sources += \
    codelets/sensitivity/sensitivity.hip
