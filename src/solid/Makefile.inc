core_sources += src/solid/attempt.c src/solid/attempt.h src/solid/feature.c src/solid/feature.h
core_sources += src/solid/goal.c src/solid/goal.h src/solid/grey.c src/solid/grey.h
core_sources += src/solid/model.c src/solid/model.h src/solid/polish.c src/solid/polish.h
core_sources += src/solid/progress.c src/solid/progress.h src/solid/repair.c src/solid/repair.h
core_sources += src/solid/schedule.c src/solid/schedule.h src/solid/shaping.c src/solid/shaping.h
core_sources += src/solid/solid.c src/solid/solid.h src/solid/patterns.c src/solid/patterns.h
core_sources += src/solid/tether.c src/solid/tether.h src/solid/weld.c src/solid/weld.h

solid_tests = tests/solid/test_designs tests/solid/test_parts
tests_solid_test_designs_SOURCES = tests/solid/test_designs.c $(shell_sources)
check_PROGRAMS += $(solid_tests)
TESTS += $(solid_tests) tests/solid/test_ranks.sh
EXTRA_DIST += tests/solid/test_ranks.sh
