core_sources += \
    src/geometry/block.c \
    src/geometry/block.h \
    src/geometry/body.c \
    src/geometry/body.h \
    src/geometry/channel.c \
    src/geometry/channel.h \
    src/geometry/constraints.c \
    src/geometry/constraints.h \
    src/geometry/constraints_state.h \
    src/geometry/density.c \
    src/geometry/density.h \
    src/geometry/enforce.c \
    src/geometry/masks.c \
    src/geometry/masks.h \
    src/geometry/measure.c \
    src/geometry/measure.h \
    src/geometry/mesh.h \
    src/geometry/parts.c \
    src/geometry/parts.h \
    src/geometry/pieces.c \
    src/geometry/pieces.h \
    src/geometry/pores.c \
    src/geometry/samples.c \
    src/geometry/samples.h \
    src/geometry/surface.c \
    src/geometry/surface.h \
    src/geometry/volume.c
