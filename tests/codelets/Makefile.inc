test_programs += \
    tests/codelets/test_backends \
    tests/codelets/test_huge
