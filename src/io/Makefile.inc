core_sources += src/io/cdf_extent.c src/io/cdf_extent.h src/io/control.h src/io/control_help.c \
    src/io/control_read.c src/io/control_write.c src/io/design.c src/io/design.h src/io/input.c src/io/input.h \
    src/io/control_text.c src/io/control_text.h src/io/json_text.c src/io/key_json.c src/io/key_json.h src/io/load_cases.c \
    src/io/npy.h src/io/npy_read.c src/io/npy_write.c src/io/output.c src/io/output.h src/io/path.c src/io/path.h \
    src/io/recorded.c src/io/recorded.h src/io/result.c src/io/result.h \
    src/io/result_header.c src/io/result_header.h src/io/result_read.c src/io/result_read.h src/io/text.c \
    src/io/text.h src/io/unknown_key.c src/io/unknown_key.h src/io/view.c src/io/view.h

io_tests = tests/io/test_control tests/io/test_npy tests/io/test_output tests/io/test_result \
    tests/io/test_result_read
check_PROGRAMS += $(io_tests)
TESTS += $(io_tests)
EXTRA_DIST += tests/io/support.h docs/control.md tests/data/netcdf
