core_sources += \
    src/optimize/lbfgs.c \
    src/optimize/methods.h \
    src/optimize/search.c \
    src/optimize/search.h \
    src/optimize/secants.c \
    src/optimize/secants.h \
    src/optimize/step.h \
    src/optimize/trust_region.c
