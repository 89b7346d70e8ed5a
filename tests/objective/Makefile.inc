test_programs += \
    tests/objective/test_conduction \
    tests/objective/test_derivatives \
    tests/objective/test_misfit \
    tests/objective/test_octant \
    tests/objective/test_parking \
    tests/objective/test_regularization \
    tests/objective/test_stress \
    tests/objective/test_targets

EXTRA_DIST += \
    tests/objective/cases.h
