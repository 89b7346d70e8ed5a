/* Launches the steps of a HIP task. A long sequence that recurs, with the same arguments and addresses, is replayed
 * from a HIP graph: the coarse levels' kernels are shorter than their launches. */
#ifndef STARCELL_RUNTIME_TASK_REPLAY_H
#define STARCELL_RUNTIME_TASK_REPLAY_H

#include "runtime/task/step.h"

enum { KEPT_SEQUENCES = 8 };

/* Everything that decides what a sequence launches. */
struct signature {
    char *bytes;
    size_t size;
};

struct sequence {
    struct signature signature;
    unsigned long last_use;
    int runs;
    void *graph;
};

/* The graphs of one context. All are dropped once it has released any device memory. Zeroed, it holds none. */
struct replay {
    struct sequence sequences[KEPT_SEQUENCES];
    unsigned long uses, releases;
};

/* On the context's HIP worker, once the steps' addresses are filled in. */
void replay_steps(struct replay *replay, const struct task_plan *plan);
void replay_forget(struct replay *replay);

#endif
