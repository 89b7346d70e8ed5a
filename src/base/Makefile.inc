core_sources += src/base/clock.h src/base/error.c src/base/error.h src/base/grid.h src/base/inline.h
