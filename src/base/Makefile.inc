core_sources += src/base/clock.h src/base/error.c src/base/error.h src/base/grid.h src/base/inline.h
core_sources += src/base/key_table.c src/base/keys.c src/base/keys.h src/base/settings.c src/base/settings.h

check_PROGRAMS += tests/base/test_settings
TESTS += tests/base/test_settings
