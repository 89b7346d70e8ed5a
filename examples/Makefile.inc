examplesdir = $(docdir)/examples
dist_examples_DATA = examples/cell_3d.json examples/derivatives.c examples/quickstart.json

