/* The memory that contexts share while they run side by side. Each claims the most that it has needed so far, and waits
 * until the others leave room for that. */
#ifndef STARCELL_RUNTIME_FIELD_BUDGET_H
#define STARCELL_RUNTIME_FIELD_BUDGET_H

#include "runtime/context.h"

#include <pthread.h>

struct budget {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct memory_amount total; /* set before the first claim */
    const char *host_kind;      /* what limits the host's part of that, for messages */
    struct memory_amount claimed;
    int holders, waiting_holders;
};

/* Starts zeroed. */
struct claim {
    struct memory_amount amount;
    bool holds;
};

void budget_init(struct budget *budget);
void budget_destroy(struct budget *budget);

/* Raises the claim to at least `wanted`. It returns false instead if all the others that hold memory are waiting for
 * more, too. The caller then has to give way, by releasing its claim. */
bool budget_claim(struct budget *budget, struct claim *claim, struct memory_amount wanted);
void budget_release(struct budget *budget, struct claim *claim);

#endif
