core_sources += \
    codelets/design/density.c \
    codelets/design/density.h \
    codelets/design/filter.c \
    codelets/design/filter.h \
    codelets/design/nudge.c \
    codelets/design/nudge.h \
    codelets/design/phase_field.c \
    codelets/design/phase_field.h \
    codelets/design/phase_field_voxel.h \
    codelets/design/projection.c \
    codelets/design/projection.h \
    codelets/design/projection_formulas.h \
    codelets/design/simp.c \
    codelets/design/simp.h \
    codelets/design/simp_formulas.h \
    codelets/design/thinness.c \
    codelets/design/thinness.h

vector_sources += \
    codelets/design/phase_field_cpu.c \
    codelets/design/simp_rows.c

hip_sources += \
    codelets/design/projection.hip \
    codelets/design/simp.hip
