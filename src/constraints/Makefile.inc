core_sources += \
    codelets/constraints/balance.c codelets/constraints/balance.h \
    codelets/constraints/forest.c codelets/constraints/forest.h \
    codelets/constraints/images.c codelets/constraints/images.h \
    codelets/constraints/pins.c codelets/constraints/pins.h \
    codelets/constraints/runs.c codelets/constraints/runs.h \
    codelets/constraints/threshold.c codelets/constraints/threshold.h \
    src/constraints/channel.c src/constraints/channel.h \
    src/constraints/constraints.c src/constraints/constraints.h \
    src/constraints/contradictions.c src/constraints/contradictions.h \
    src/constraints/pieces.c src/constraints/pieces.h \
    src/constraints/pores.c src/constraints/state.h \
    src/constraints/thresholded.c src/constraints/thresholded.h \
    src/constraints/volume.c

constraint_tests = tests/constraints/test_constraints tests/constraints/test_pieces
check_PROGRAMS += $(constraint_tests)
TESTS += $(constraint_tests) tests/constraints/test_ranks.sh
EXTRA_DIST += tests/constraints/support.h tests/constraints/test_ranks.sh
