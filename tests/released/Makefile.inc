test_programs += \
    tests/released/test_released
