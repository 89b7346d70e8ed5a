test_programs += \
    tests/codelets/test_backends \
    tests/codelets/test_huge

EXTRA_DIST += \
    tests/codelets/design_operations.h \
    tests/codelets/strength_operations.h \
    tests/codelets/trial.h
