test_programs += \
    tests/physics/test_cubic \
    tests/physics/test_properties \
    tests/physics/test_stiffness
