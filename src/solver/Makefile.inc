core_sources += \
    src/solver/cg.c \
    src/solver/cg.h \
    src/solver/lobpcg.c \
    src/solver/lobpcg.h \
    src/solver/multigrid.c \
    src/solver/multigrid.h \
    src/solver/operator.h \
    src/solver/report.h \
    src/solver/team.c \
    src/solver/team.h \
    src/solver/v_cycle.c \
    src/solver/v_cycle.h
