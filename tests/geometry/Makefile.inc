test_programs += \
    tests/geometry/test_body \
    tests/geometry/test_constraints \
    tests/geometry/test_density \
    tests/geometry/test_measure \
    tests/geometry/test_pieces \
    tests/geometry/test_shares

test_scripts += \
    tests/geometry/test_ranks.sh

EXTRA_DIST += \
    tests/closed_mesh.h \
    tests/geometry/support.h
