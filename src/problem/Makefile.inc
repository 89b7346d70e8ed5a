core_sources += \
    src/io/matrix_json.c \
    src/problem/bounds.c \
    src/problem/bounds.h \
    src/problem/budget.c \
    src/problem/budget.h \
    src/problem/derivatives.c \
    src/problem/kernel_speed.c \
    src/problem/local_fields.c \
    src/problem/local_fields.h \
    src/problem/matrix.c \
    src/problem/matrix.h \
    src/problem/maximum.c \
    src/problem/maximum.h \
    src/problem/problem.c \
    src/problem/problem.h \
    src/problem/reach.c \
    src/problem/reach.h \
    src/problem/state.h \
    src/problem/target.c \
    src/problem/target.h \
    src/problem/voxel_map.c \
    src/problem/voxel_map.h

problem_tests = \
    tests/problem/test_conduction \
    tests/problem/test_cubic \
    tests/problem/test_derivatives \
    tests/problem/test_stiffness \
    tests/problem/test_targets
check_PROGRAMS += $(problem_tests)
TESTS += $(problem_tests)
EXTRA_DIST += tests/problem/cases.h
