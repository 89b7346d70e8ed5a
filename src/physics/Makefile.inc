core_sources += \
    src/physics/accuracy.c \
    src/physics/accuracy.h \
    src/physics/bounds.c \
    src/physics/bounds.h \
    src/physics/cell_problem.c \
    src/physics/cell_problem.h \
    src/physics/constants.c \
    src/physics/constants.h \
    src/physics/element.c \
    src/physics/element.h \
    src/physics/kernel_speed.c \
    src/physics/kernel_speed.h \
    src/physics/law.c \
    src/physics/law.h \
    src/physics/local_fields.c \
    src/physics/local_fields.h \
    src/physics/material.h \
    src/physics/matrix.c \
    src/physics/matrix.h \
    src/physics/split_operator.c \
    src/physics/split_operator.h \
    src/physics/stiffness_operator.c \
    src/physics/stiffness_operator.h
