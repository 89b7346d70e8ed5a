test_programs += \
    tests/optimize/test_methods \
    tests/optimize/test_secants
