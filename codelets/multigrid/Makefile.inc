core_sources += \
    codelets/multigrid/bottom.c \
    codelets/multigrid/bottom.h \
    codelets/multigrid/bottom_formulas.h \
    codelets/multigrid/hold.c \
    codelets/multigrid/hold.h \
    codelets/multigrid/hold_formulas.h \
    codelets/multigrid/level_vector.h \
    codelets/multigrid/transfer.c \
    codelets/multigrid/transfer.h \
    codelets/multigrid/transfer_formulas.h

vector_sources += \
    codelets/multigrid/transfer_rows.c

hip_sources += \
    codelets/multigrid/bottom.hip \
    codelets/multigrid/hold.hip \
    codelets/multigrid/transfer.hip
