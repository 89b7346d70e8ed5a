core_sources += \
    src/api/bench.c \
    src/api/bench_cell.c \
    src/api/bench_cell.h \
    src/api/cell_options.c \
    src/api/cell_options.h \
    src/api/checks.c \
    src/api/checks.h \
    src/api/evaluate.c \
    src/api/export.c \
    src/api/export.h \
    src/api/export_page.c \
    src/api/field_files.c \
    src/api/field_files.h \
    src/api/homogenize.c \
    src/api/homogenize_fields.c \
    src/api/homogenize_fields.h \
    src/api/info.c \
    src/api/job.c \
    src/api/job.h \
    src/api/library.c \
    src/api/machine.c \
    src/api/machine.h \
    src/api/masks.c \
    src/api/masks.h \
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
    src/api/resumption.c \
    src/api/resumption.h \
    src/api/summary.c \
    src/api/summary.h \
    src/api/survey.c \
    src/api/survey.h \
    src/api/unused_keys.c \
    src/api/unused_keys.h \
    src/api/verdict.c \
    src/api/verdict.h

api_tests = \
    tests/api/test_interface \
    tests/api/test_reference

check_PROGRAMS += $(api_tests)
TESTS += $(api_tests)
EXTRA_DIST += \
    tests/data/reference/2d_p1_element_11x9.json \
    tests/data/reference/2d_p1_nodal_12x10.json \
    tests/data/reference/2d_q1_element_13x7.json \
    tests/data/reference/2d_q1_nodal_13x7.json \
    tests/data/reference/3d_p1_element_6x5x4.json \
    tests/data/reference/3d_p1_nodal_4x5x7.json \
    tests/data/reference/3d_q1_element_7x5x3.json \
    tests/data/reference/3d_q1_nodal_6x5x4.json \
    tests/data/reference/README.md
