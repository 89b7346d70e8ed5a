## The program links the library's objects, so that it runs from the build folder without a wrapper script.
bin_PROGRAMS += starcell
starcell_SOURCES = \
    tools/program/arguments.c \
    tools/program/arguments.h \
    tools/program/log.c \
    tools/program/log.h \
    tools/program/main.c \
    tools/program/print.h \
    tools/program/print_cell.c \
    tools/program/print_machine.c \
    tools/program/print_verdict.c \
    tools/program/signals.c \
    tools/program/signals.h \
    tools/program/values.c \
    tools/program/values.h
starcell_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(JANSSON_CFLAGS) $(MPI_CFLAGS)
starcell_LDADD = libcore.la

program_tests = \
    tests/program/test_commands \
    tests/program/test_constraints \
    tests/program/test_export \
    tests/program/test_fields \
    tests/program/test_lost_work \
    tests/program/test_optimize \
    tests/program/test_parallel \
    tests/program/test_refusals \
    tests/program/test_resumption \
    tests/program/test_scans \
    tests/program/test_targets
shell_sources = tests/program/shell.c tests/program/shell.h
tests_program_test_commands_SOURCES = tests/program/test_commands.c $(shell_sources)
tests_program_test_constraints_SOURCES = tests/program/test_constraints.c $(shell_sources)
tests_program_test_lost_work_SOURCES = tests/program/test_lost_work.c $(shell_sources)
tests_program_test_export_SOURCES = tests/program/test_export.c $(shell_sources)
tests_program_test_fields_SOURCES = tests/program/test_fields.c $(shell_sources)
tests_program_test_optimize_SOURCES = tests/program/test_optimize.c $(shell_sources)
tests_program_test_parallel_SOURCES = tests/program/test_parallel.c $(shell_sources)
tests_program_test_refusals_SOURCES = tests/program/test_refusals.c $(shell_sources)
tests_program_test_resumption_SOURCES = tests/program/test_resumption.c $(shell_sources)
tests_program_test_scans_SOURCES = tests/program/test_scans.c $(shell_sources)
tests_program_test_targets_SOURCES = tests/program/test_targets.c $(shell_sources)

check_PROGRAMS += $(program_tests)
TESTS += $(program_tests)
