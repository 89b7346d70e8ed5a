core_sources += src/problem/constants.c src/problem/constants.h src/problem/misfit.c src/problem/misfit.h
core_sources += src/problem/regularization.c src/problem/regularization.h src/problem/start.c src/problem/start.h
core_sources += src/optimize/lbfgs.c src/optimize/methods.h src/optimize/optimize.c src/optimize/optimize.h
core_sources += src/optimize/search.c src/optimize/search.h src/optimize/secants.c src/optimize/secants.h
core_sources += src/optimize/stages.c src/optimize/stages.h src/optimize/trust_region.c

host_tests = tests/problem/test_misfit tests/problem/test_regularization tests/problem/test_start \
    tests/optimize/test_methods tests/optimize/test_secants tests/optimize/test_optimize
check_PROGRAMS += $(host_tests)
TESTS += $(host_tests)
EXTRA_DIST += tests/host_fields.h
