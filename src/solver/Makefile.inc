core_sources += \
    src/solver/cg.c \
    src/solver/cg.h \
    src/solver/hierarchy.c \
    src/solver/hierarchy.h \
    src/solver/multigrid.c \
    src/solver/multigrid.h \
    src/solver/report.h
