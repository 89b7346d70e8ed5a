core_sources += \
    src/base/aligned.h \
    src/base/c_locale.c \
    src/base/c_locale.h \
    src/base/clock.h \
    src/base/eigen.c \
    src/base/eigen.h \
    src/base/error.c \
    src/base/error.h \
    src/base/family.h \
    src/base/grid.h \
    src/base/inline.h \
    src/base/input.c \
    src/base/input.h \
    src/base/interval.h \
    src/base/output.c \
    src/base/output.h \
    src/base/path.c \
    src/base/path.h \
    src/base/random.h \
    src/base/text.c \
    src/base/text.h
