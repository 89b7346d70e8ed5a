test_programs += \
    tests/io/test_npy \
    tests/io/test_restart_control \
    tests/io/test_result \
    tests/io/test_result_order \
    tests/io/test_result_read \
    tests/io/test_scan \
    tests/io/test_stress_picture

EXTRA_DIST += \
    tests/io/support.h
