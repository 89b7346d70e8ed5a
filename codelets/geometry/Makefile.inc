core_sources += \
    codelets/geometry/balance.c \
    codelets/geometry/balance.h \
    codelets/geometry/balance_formulas.h \
    codelets/geometry/cube.c \
    codelets/geometry/cube.h \
    codelets/geometry/distance.c \
    codelets/geometry/distance.h \
    codelets/geometry/facets.c \
    codelets/geometry/facets.h \
    codelets/geometry/forest.c \
    codelets/geometry/forest.h \
    codelets/geometry/images.c \
    codelets/geometry/images.h \
    codelets/geometry/images_formulas.h \
    codelets/geometry/morphology.c \
    codelets/geometry/morphology.h \
    codelets/geometry/pins.c \
    codelets/geometry/pins.h \
    codelets/geometry/pins_formulas.h \
    codelets/geometry/raster.c \
    codelets/geometry/raster.h \
    codelets/geometry/runs.c \
    codelets/geometry/runs.h \
    codelets/geometry/shares.c \
    codelets/geometry/shares.h \
    codelets/geometry/stuck_ball.c \
    codelets/geometry/stuck_ball.h \
    codelets/geometry/threshold.c \
    codelets/geometry/threshold.h \
    codelets/geometry/vector3.h \
    codelets/geometry/widths.c \
    codelets/geometry/widths.h

hip_sources += \
    codelets/geometry/balance.hip \
    codelets/geometry/images.hip \
    codelets/geometry/pins.hip
