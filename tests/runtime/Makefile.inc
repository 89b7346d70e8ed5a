test_programs += \
    tests/runtime/test_budget \
    tests/runtime/test_contexts \
    tests/runtime/test_fields \
    tests/runtime/test_gpu_choice \
    tests/runtime/test_launcher \
    tests/runtime/test_placement

test_scripts += \
    tests/runtime/test_ranks.sh

test_helpers += tests/runtime/failing_rank tests/runtime/without_locks
