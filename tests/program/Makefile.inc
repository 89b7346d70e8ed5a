test_programs += \
    tests/program/test_buckling \
    tests/program/test_cards \
    tests/program/test_choices \
    tests/program/test_commands \
    tests/program/test_constraints \
    tests/program/test_contract \
    tests/program/test_drawings \
    tests/program/test_export \
    tests/program/test_family \
    tests/program/test_fields \
    tests/program/test_graded \
    tests/program/test_inputs \
    tests/program/test_lattices \
    tests/program/test_launch \
    tests/program/test_log \
    tests/program/test_lost_work \
    tests/program/test_model_files \
    tests/program/test_optimize \
    tests/program/test_parallel \
    tests/program/test_phases \
    tests/program/test_porous \
    tests/program/test_refusals \
    tests/program/test_resumption \
    tests/program/test_scan_files \
    tests/program/test_scans \
    tests/program/test_sites \
    tests/program/test_stl_cells \
    tests/program/test_strength_settings \
    tests/program/test_sweep \
    tests/program/test_targets \
    tests/program/test_verdict \
    tests/program/test_yield

test_scripts += \
    tests/program/test_help.sh \
    tests/program/test_trace.sh

EXTRA_DIST += \
    tests/program/composites.h \
    tests/program/families.h \
    tests/program/named_arrays.h \
    tests/program/shares.h
