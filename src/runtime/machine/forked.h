/* What a forked child cannot take over. It has none of its parent's threads, so it would wait for them for ever. */
#ifndef STARCELL_RUNTIME_MACHINE_FORKED_H
#define STARCELL_RUNTIME_MACHINE_FORKED_H

#include <stdbool.h>

enum inheritance {
    INHERITS_THREADS, /* StarPU's or MPI's */
    INHERITS_HIP
};

/* These two bracket the time in which a fork leaves the child unable to use that part. They nest. */
void forked_begin_use(enum inheritance part);
void forked_end_use(enum inheritance part);

/* Whether this process was forked in such a time. */
bool forked_during(enum inheritance part);
/* Fails if so, and says what to do instead. */
int forked_refuse(enum inheritance part);

#endif
