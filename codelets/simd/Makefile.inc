core_sources += \
    codelets/simd/isa.c \
    codelets/simd/isa.h \
    codelets/simd/lanes.h \
    codelets/simd/rows.h
