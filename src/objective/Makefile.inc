core_sources += \
    src/objective/concurrency.c \
    src/objective/concurrency.h \
    src/objective/evaluation.h \
    src/objective/jet.c \
    src/objective/jet.h \
    src/objective/maximum.c \
    src/objective/maximum.h \
    src/objective/misfit.c \
    src/objective/misfit.h \
    src/objective/problem.c \
    src/objective/problem.h \
    src/objective/regularization.c \
    src/objective/regularization.h \
    src/objective/response.h \
    src/objective/stress_response.c \
    src/objective/stress_term.c \
    src/objective/stress_term.h \
    src/objective/target.c \
    src/objective/target.h \
    src/objective/tensor_response.c \
    src/objective/tensor_solve.c \
    src/objective/tensor_solve.h
