core_sources += \
    codelets/bloch/mode.c \
    codelets/bloch/mode.h \
    codelets/bloch/mode_formulas.h \
    codelets/bloch/seam.c \
    codelets/bloch/seam.h \
    codelets/bloch/seam_formulas.h \
    codelets/bloch/stress_stiffness.c \
    codelets/bloch/stress_stiffness.h \
    codelets/bloch/stress_stiffness_formulas.h \
    codelets/bloch/wave.h

vector_sources += \
    codelets/bloch/stress_stiffness_rows.c

hip_sources += \
    codelets/bloch/mode.hip \
    codelets/bloch/seam.hip \
    codelets/bloch/stress_stiffness.hip
