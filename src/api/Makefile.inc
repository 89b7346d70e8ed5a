core_sources += \
    src/api/bench.c \
    src/api/bench_cell.c \
    src/api/bench_cell.h \
    src/api/checks.c \
    src/api/checks.h \
    src/api/evaluate.c \
    src/api/export.c \
    src/api/field_files.c \
    src/api/field_files.h \
    src/api/info.c \
    src/api/job.c \
    src/api/job.h \
    src/api/library.c \
    src/api/machine.c \
    src/api/machine.h \
    src/api/optimization.c \
    src/api/plan.c \
    src/api/plan.h \
    src/api/problem_arrays.c \
    src/api/recorder.c \
    src/api/recorder.h \
    src/api/report.c \
    src/api/report.h \
    src/api/request.c \
    src/api/request.h \
    src/api/summary.c \
    src/api/summary.h

