/* The folders that FxT traces go to. FxT records one file per run of StarPU, so a trace that outlasts a restart goes on
 * in a subfolder, and traces that are open together each get a copy. One thread at a time may call these. */
#ifndef STARCELL_RUNTIME_MACHINE_TRACE_H
#define STARCELL_RUNTIME_MACHINE_TRACE_H

#include <stdatomic.h>

struct trace {
    atomic_bool has_tasks; /* in this run of StarPU; whoever submits one sets it */
    int users, parts;
    struct trace *next;
    char folder[];
};

/* Those who name the same folder share a trace. Once they have all taken themselves off `users`, traces_end
 * completes and frees it. */
int trace_open(struct trace **trace, const char *folder);

/* Before StarPU starts: the folder for it to write into, or NULL. The name lasts until traces_end. A trace
 * whose folder cannot be used any more is passed over with a notice. */
const char *traces_begin(void);
/* After StarPU has started, or failed to, on all ranks: this removes folders that they share. */
void traces_begun(void);
/* After StarPU has stopped. */
void traces_end(void);

#endif
