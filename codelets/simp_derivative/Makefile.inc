core_sources += \
    codelets/simp_derivative/simp_derivative.c \
    codelets/simp_derivative/simp_derivative.h \
    codelets/simp_derivative/simp_derivative_formulas.h

hip_sources += \
    codelets/simp_derivative/simp_derivative.hip
