core_sources += \
    src/objective/budget.c \
    src/objective/budget.h \
    src/objective/derivatives.c \
    src/objective/kernel_speed.c \
    src/objective/local_fields.c \
    src/objective/local_fields.h \
    src/objective/maximum.c \
    src/objective/maximum.h \
    src/objective/misfit.c \
    src/objective/misfit.h \
    src/objective/problem.c \
    src/objective/problem.h \
    src/objective/problem_state.h \
    src/objective/regularization.c \
    src/objective/regularization.h \
    src/objective/target.c \
    src/objective/target.h
