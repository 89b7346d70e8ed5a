test_programs += \
    tests/commands/test_strength_report \
    tests/commands/test_sweep_files \
    tests/commands/test_sweep_queue
