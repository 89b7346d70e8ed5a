test_programs += \
    tests/settings/test_control \
    tests/settings/test_settings
