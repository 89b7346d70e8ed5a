examplesdir = $(docdir)/examples
dist_examples_DATA = examples/anisotropic_2d.json examples/auxetic_2d.json examples/auxetic_3d.json \
    examples/cell_3d.json examples/conduction_2d.json examples/derivatives.c examples/freiburg.json \
    examples/family_2d.json examples/family_3d.json examples/map_2d.json \
    examples/implant.json examples/isotropic_2d.json examples/isotropic_3d.json examples/max_auxeticity_2d.json \
    examples/max_bulk_2d.json examples/max_bulk_3d.json examples/open_cubic_3d.json examples/quickstart.json

## Linked as a user's program is: against the shared library, which exports the public interface alone.
check_PROGRAMS += examples/derivatives
examples_derivatives_CPPFLAGS = -I$(srcdir)/include
examples_derivatives_LDADD = libstarcell.la -lm
TESTS += examples/derivatives
