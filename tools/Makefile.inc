## The program links the library's objects, so that it runs from the build folder without a wrapper script.
bin_PROGRAMS += starcell
starcell_SOURCES = \
    tools/program/arguments.c \
    tools/program/arguments.h \
    tools/program/help.c \
    tools/program/help.h \
    tools/program/log.c \
    tools/program/log.h \
    tools/program/main.c \
    tools/program/print.h \
    tools/program/print_cell.c \
    tools/program/print_input.c \
    tools/program/print_machine.c \
    tools/program/print_many.c \
    tools/program/print_part.c \
    tools/program/print_strength.c \
    tools/program/print_verdict.c \
    tools/program/signals.c \
    tools/program/signals.h \
    tools/program/status_line.c \
    tools/program/status_line.h \
    tools/program/values.c \
    tools/program/values.h
starcell_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(JANSSON_CFLAGS) $(MPI_CFLAGS)
starcell_LDADD = libcore.la
