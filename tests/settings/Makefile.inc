test_programs += \
    tests/settings/test_control \
    tests/settings/test_near_keys \
    tests/settings/test_reach \
    tests/settings/test_settings

EXTRA_DIST += \
    tests/settings/control_file.h
