/* The count of the memory in a context's fields. For the runtime's own files. */
#ifndef STARCELL_RUNTIME_FIELD_MEMORY_H
#define STARCELL_RUNTIME_FIELD_MEMORY_H

#include "runtime/field/field.h"

/* `bytes` is negative for memory that is given up. */
void memory_count(struct context *context, enum residence residence, double bytes);

/* Gives a host's budget the memory that is left for this rank, and lowers its seats to what that allows. Collective. */
int memory_open_budget(struct context *host);

#endif
