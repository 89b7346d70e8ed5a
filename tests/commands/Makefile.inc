test_programs += \
    tests/commands/test_strength_report
