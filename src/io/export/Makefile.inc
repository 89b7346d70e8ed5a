core_sources += \
    src/io/export/block.c \
    src/io/export/block.h \
    src/io/export/card.c \
    src/io/export/card.h \
    src/io/export/page.c \
    src/io/export/page.h \
    src/io/export/parts.c \
    src/io/export/parts.h \
    src/io/export/picture.c \
    src/io/export/picture.h \
    src/io/export/plots.c \
    src/io/export/plots.h \
    src/io/export/render.c \
    src/io/export/render.h \
    src/io/export/sink.c \
    src/io/export/sink.h \
    src/io/export/stl.c \
    src/io/export/stl.h \
    src/io/export/surface.c \
    src/io/export/surface.h \
    src/io/export/vti.c \
    src/io/export/vti.h
