core_sources += \
    src/io/matrix_json.c \
    src/problem/budget.c \
    src/problem/budget.h \
    src/problem/derivatives.c \
    src/problem/kernel_speed.c \
    src/problem/problem.c \
    src/problem/problem.h \
    src/problem/state.h \
    src/problem/voxel_map.c \
    src/problem/voxel_map.h

problem_tests = tests/problem/test_derivatives tests/problem/test_stiffness
check_PROGRAMS += $(problem_tests)
TESTS += $(problem_tests)
EXTRA_DIST += tests/problem/cases.h
