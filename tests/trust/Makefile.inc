trust_tests = \
    tests/trust/test_contract \
    tests/trust/test_device \
    tests/trust/test_embedding \
    tests/trust/test_huge \
    tests/trust/test_inputs \
    tests/trust/test_properties
tests_trust_test_contract_SOURCES = tests/trust/test_contract.c $(shell_sources)
tests_trust_test_device_SOURCES = tests/trust/test_device.c tests/trust/laminate.h
tests_trust_test_inputs_SOURCES = tests/trust/test_inputs.c $(shell_sources)

check_PROGRAMS += $(trust_tests)
TESTS += $(trust_tests) tests/trust/test_embedding_ranks.sh
EXTRA_DIST += tests/trust/test_embedding_ranks.sh
