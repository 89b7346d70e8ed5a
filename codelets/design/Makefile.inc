core_sources += \
    codelets/design/crossings.c \
    codelets/design/crossings.h \
    codelets/design/density.c \
    codelets/design/density.h \
    codelets/design/filter.c \
    codelets/design/filter.h \
    codelets/design/filter_formulas.h \
    codelets/design/filter_launch.h \
    codelets/design/fold.c \
    codelets/design/fold.h \
    codelets/design/fold_formulas.h \
    codelets/design/level_set.c \
    codelets/design/level_set.h \
    codelets/design/level_set_formulas.h \
    codelets/design/neighbours.h \
    codelets/design/phase_field.c \
    codelets/design/phase_field.h \
    codelets/design/phase_field_voxel.h \
    codelets/design/phase_map.c \
    codelets/design/phase_map.h \
    codelets/design/phase_map_formulas.h \
    codelets/design/projection.c \
    codelets/design/projection.h \
    codelets/design/projection_formulas.h \
    codelets/design/simp.c \
    codelets/design/simp.h \
    codelets/design/simp_formulas.h \
    codelets/design/star.h \
    codelets/design/surface_penalty.c \
    codelets/design/surface_penalty.h \
    codelets/design/surface_penalty_task.h \
    codelets/design/thinness.c \
    codelets/design/thinness.h \
    codelets/design/thinness_formulas.h

vector_sources += \
    codelets/design/phase_field_cpu.c \
    codelets/design/simp_rows.c \
    codelets/design/surface_penalty_cpu.c

hip_sources += \
    codelets/design/filter.hip \
    codelets/design/fold.hip \
    codelets/design/level_set.hip \
    codelets/design/phase_map.hip \
    codelets/design/projection.hip \
    codelets/design/simp.hip \
    codelets/design/thinness.hip
