core_sources += codelets/constraints/forest.c codelets/constraints/forest.h
core_sources += codelets/constraints/runs.c codelets/constraints/runs.h
core_sources += src/constraints/constraints.h
core_sources += src/constraints/pieces.c src/constraints/pieces.h

constraint_tests = tests/constraints/test_pieces
check_PROGRAMS += $(constraint_tests)
TESTS += $(constraint_tests) tests/constraints/test_ranks.sh
EXTRA_DIST += tests/constraints/support.h tests/constraints/test_ranks.sh
