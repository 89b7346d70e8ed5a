core_sources += \
    src/api/arguments.h \
    src/api/commands.c \
    src/api/library.c \
    src/api/problem.c \
    src/api/report.c \
    src/api/settings.c
