core_sources += \
    src/io/scan/number.h \
    src/io/scan/png_slice.c \
    src/io/scan/slice.h \
    src/io/scan/stack.c \
    src/io/scan/stack.h \
    src/io/scan/tiff_slice.c \
    src/io/scan/vti_data.c \
    src/io/scan/vti_data.h \
    src/io/scan/vti_read.c \
    src/io/scan/vti_read.h

EXTRA_DIST += tests/data/vti
