test_programs += \
    tests/api/test_array \
    tests/api/test_contexts \
    tests/api/test_device \
    tests/api/test_embedding \
    tests/api/test_interface \
    tests/api/test_locale \
    tests/api/test_reference \
    tests/api/test_threads

test_scripts += \
    tests/api/test_embedding_ranks.sh

EXTRA_DIST += \
    tests/api/laminate.h
