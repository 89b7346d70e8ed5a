/* StarPU's vector handles, whose transfers across the bus are booked to a context. */
#ifndef STARCELL_RUNTIME_FIELD_HANDLE_H
#define STARCELL_RUNTIME_FIELD_HANDLE_H

#include "runtime/field/context_state.h"

#include <starpu.h>

/* `values` lie on `home_node`. With -1 for that, StarPU allocates them where they are needed. */
starpu_data_handle_t handle_register(struct context *context, int home_node, const void *values, int planes,
                                     size_t plane_bytes);
/* Books a copy that is made past a handle. */
void count_transfer(struct activity *activity, unsigned from_node, unsigned to_node, double bytes);

#endif
