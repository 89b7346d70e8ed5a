test_programs += \
    tests/base/test_output
