core_sources += \
    src/api/library.c \
    src/api/problem.c
