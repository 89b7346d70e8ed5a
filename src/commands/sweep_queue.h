/* Hands numbered pieces of work to the ranks that have room, and runs each on a thread of its own, as a guest of the
 * rank's context. */
#ifndef STARCELL_COMMANDS_SWEEP_QUEUE_H
#define STARCELL_COMMANDS_SWEEP_QUEUE_H

#include "runtime/context.h"

#include <jansson.h>
#include <stdatomic.h>

struct sweep_queue {
    struct context *host;
    int count; /* the guests are numbered from 1 to this */
    int width; /* the most at a time on this rank */

    /* Runs on the guest's thread, and ends early once `stops` is set. It returns its outcome, or NULL without memory.
     * Work that has given way is begun again later. */
    json_t *(*work)(struct guest *guest, const atomic_bool *stops, const void *closure);
    /* These two run on the calling thread of every rank. The first gets each outcome, and borrows it. The second is
     * called several times a second, and may ask all ranks to stop. */
    int (*receive)(json_t *outcome, void *closure);
    int (*watch)(int running, bool *stop, void *closure);
    void *closure;
};

/* Returns when all work has ended. After a stop, some has never begun. Collective. */
int sweep_queue_run(const struct sweep_queue *queue);

#endif
