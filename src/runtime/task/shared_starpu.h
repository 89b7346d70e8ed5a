/* The one StarPU that the contexts of a process share. Its workers, GPUs and trace are fixed when it starts, so it is
 * restarted when a context needs what it lacks. One thread at a time may call these. Both are collective. */
#ifndef STARCELL_RUNTIME_TASK_SHARED_STARPU_H
#define STARCELL_RUNTIME_TASK_SHARED_STARPU_H

#include "runtime/context.h"

/* For a context whose placement is chosen. After a failure it is not a member. */
int shared_starpu_join(struct context *context, const struct context_request *request);
/* Once the context has neither tasks nor fields. */
void shared_starpu_leave(struct context *context);

#endif
