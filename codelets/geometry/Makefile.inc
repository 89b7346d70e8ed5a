core_sources += \
    codelets/geometry/balance.c \
    codelets/geometry/balance.h \
    codelets/geometry/cube.c \
    codelets/geometry/cube.h \
    codelets/geometry/forest.c \
    codelets/geometry/forest.h \
    codelets/geometry/images.c \
    codelets/geometry/images.h \
    codelets/geometry/morphology.c \
    codelets/geometry/morphology.h \
    codelets/geometry/pins.c \
    codelets/geometry/pins.h \
    codelets/geometry/raster.c \
    codelets/geometry/raster.h \
    codelets/geometry/runs.c \
    codelets/geometry/runs.h \
    codelets/geometry/shares.c \
    codelets/geometry/shares.h \
    codelets/geometry/threshold.c \
    codelets/geometry/threshold.h
