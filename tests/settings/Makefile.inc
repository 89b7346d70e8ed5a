test_programs += \
    tests/settings/test_control \
    tests/settings/test_near_keys \
    tests/settings/test_reach \
    tests/settings/test_settings \
    tests/settings/test_strength_keys \
    tests/settings/test_unused_keys

EXTRA_DIST += \
    tests/settings/control_file.h
