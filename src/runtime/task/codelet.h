/* A StarPU codelet with its performance model, described by its name and kernels. */
#ifndef STARCELL_RUNTIME_TASK_CODELET_H
#define STARCELL_RUNTIME_TASK_CODELET_H

#include "runtime/task/kernel.h"

enum urgency {
    URGENCY_NORMAL,
    URGENCY_BACKGROUND, /* fills time that the solves leave */
    URGENCY_CRITICAL    /* small, and many tasks or other ranks wait for it */
};

struct codelet {
    const char *name;
    kernel_function *cpu;
    kernel_function *hip; /* queues its kernels on the call's stream and returns; NULL for host-only work */
    bool fused;           /* stands for a sequence of other codelets, and has no kernels of its own */
    bool tabled; /* its HIP kernels take plane tables, so a task with too many slabs for those runs on the CPU */
    enum urgency urgency;

    struct codelet *next;
    int index; /* in the order of registration */
};

#ifdef STARCELL_HAVE_HIP
#define IF_HIP(kernel) kernel
#else
#define IF_HIP(kernel) NULL
#endif

void codelet_register(struct codelet *codelet);

/* Follows the definition of each codelet. */
#define REGISTER_CODELET(codelet)                                                                                      \
    __attribute__((constructor)) static void register_##codelet(void)                                                  \
    {                                                                                                                  \
        codelet_register(&(codelet));                                                                                  \
    }

/* All codelets in the order of their names, linked by `next`. */
const struct codelet *codelet_list(void);
int codelet_count(void);
bool codelet_runs_on_hip(const struct codelet *codelet);

#endif
