test_programs += \
    tests/design/test_designs \
    tests/design/test_folded \
    tests/design/test_grey \
    tests/design/test_maps \
    tests/design/test_memory \
    tests/design/test_parts \
    tests/design/test_requests \
    tests/design/test_start \
    tests/design/test_surface

test_scripts += \
    tests/design/test_ranks.sh
