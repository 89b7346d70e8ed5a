core_sources += \
    codelets/hessian_accumulate/hessian_accumulate.c \
    codelets/hessian_accumulate/hessian_accumulate.h \
    codelets/hessian_accumulate/hessian_accumulate_formulas.h

vector_sources += \
    codelets/hessian_accumulate/hessian_accumulate_rows.c

hip_sources += \
    codelets/hessian_accumulate/hessian_accumulate.hip
