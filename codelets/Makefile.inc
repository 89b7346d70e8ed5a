core_sources += \
    codelets/isa.c \
    codelets/isa.h \
    codelets/rows.h \
    codelets/vector.h
