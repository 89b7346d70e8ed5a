core_sources += \
    codelets/strength/peak.c \
    codelets/strength/peak.h \
    codelets/strength/peak_formulas.h \
    codelets/strength/stress_norm.c \
    codelets/strength/stress_norm.h \
    codelets/strength/stress_norm_formulas.h

hip_sources += \
    codelets/strength/peak.hip \
    codelets/strength/stress_norm.hip
