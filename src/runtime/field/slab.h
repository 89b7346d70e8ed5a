/* Inside a field: its slabs, each one StarPU handle. For the runtime's own files. */
#ifndef STARCELL_RUNTIME_FIELD_SLAB_H
#define STARCELL_RUNTIME_FIELD_SLAB_H

#include "runtime/field/field.h"

#include <starpu.h>

struct slab {
    starpu_data_handle_t handle; /* NULL if another rank owns it */
    int first, count;
    size_t bytes;
    enum residence residence;
    void *memory; /* ours to free; NULL where StarPU allocates */

    /* Its place among the buffers of the task being assembled, if that task is number `task_number`. */
    unsigned long task_number;
    int buffer;
};

struct field {
    struct context *context;
    struct shape shape;
    enum residence residence;
    struct tiling *tiling;
    struct slab *slabs;    /* one per tile */
    unsigned long version; /* counts submitted writes, alike on all ranks; tells when a halo copy is stale */
    struct halo *halos;
    struct mailbox *mailbox; /* of a record */
};

int slab_create(struct slab *slab, struct shape shape, int first, int count, enum residence residence);
/* Waits for the slab's tasks. A zeroed struct is allowed. */
void slab_destroy(struct slab *slab);

/* Submitting changes a field's bookkeeping, even where the caller only reads its values. */
static inline struct field *field_bookkeeping(const struct field *field)
{
    return (struct field *)field;
}

static inline enum starpu_data_access_mode access_mode(enum access access)
{
    return access == ACCESS_READ ? STARPU_R : access == ACCESS_WRITE ? STARPU_W : STARPU_RW;
}

bool in_dry_run(void);

void mailbox_destroy(struct mailbox *mailbox);

#endif
