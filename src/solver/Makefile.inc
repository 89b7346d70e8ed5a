core_sources += \
    src/solver/cell.c \
    src/solver/cell.h \
    src/solver/hierarchy.c \
    src/solver/hierarchy.h \
    src/solver/lane.c \
    src/solver/lane.h \
    src/solver/multigrid.c \
    src/solver/multigrid.h \
    src/solver/report.h \
    src/solver/voxel.c \
    src/solver/voxel.h
