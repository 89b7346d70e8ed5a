/* What the CPU or HIP implementation of a codelet receives, and may call. */
#ifndef STARCELL_RUNTIME_TASK_KERNEL_H
#define STARCELL_RUNTIME_TASK_KERNEL_H

#include "runtime/field/planes.h"

/* This worker's own memory, on its device, aligned to 64 bytes and valid until the kernel ends. On NULL the failure
 * has been recorded and the kernel just returns. */
C_LINKAGE void *kernel_scratch(size_t bytes);
/* Records a failure inside a task. Its context's next wait reports it. */
C_LINKAGE void kernel_failed(const char *what, const char *cause);

#endif
