examplesdir = $(docdir)/examples
dist_examples_DATA = examples/cell_3d.json examples/derivatives.c examples/quickstart.json

## Linked as a user's program is: against the shared library, which exports the public interface alone.
check_PROGRAMS += examples/derivatives
examples_derivatives_CPPFLAGS = -I$(srcdir)/include
examples_derivatives_LDADD = libstarcell.la -lm
TESTS += examples/derivatives
