/* Inside a field: its slabs, each one StarPU handle. For the runtime's own files. */
#ifndef STARCELL_RUNTIME_FIELD_SLAB_H
#define STARCELL_RUNTIME_FIELD_SLAB_H

#include "runtime/field/context_state.h"
#include "runtime/field/field.h"

#include <starpu.h>

struct slab {
    const struct field *field;   /* NULL if another rank owns it */
    starpu_data_handle_t handle; /* NULL then too */
    int first, count;
    size_t bytes;
    const void *values; /* NULL where StarPU allocates */
    void *memory;       /* what to free; NULL also if the values are the caller's */
    void *saved;        /* the values that StarPU held, while it is restarted */

    /* Its place among the buffers of the task being assembled, if that task is number `task_number`. */
    unsigned long task_number;
    int buffer;
};

/* Planes that travel between this rank and `peer`, in either direction. */
struct halo {
    int peer, first, count;
    unsigned long version; /* of the field when they last travelled, or when their reader computed them */
    struct slab copy;      /* unused where a whole slab is sent */
    struct halo *next;
};

/* See parking.h. */
struct parking {
    bool parked;
    void *values; /* this rank's planes, in order */
    size_t bytes;
};

enum { FIRST_VERSION = 1 }; /* of a field that has not been written; a new halo copy is older still */

struct field {
    struct context *context;
    struct field *previous, *next; /* among the context's */
    struct shape shape;
    enum residence residence;
    struct tiling *tiling;
    struct slab *slabs;    /* one per tile */
    unsigned long version; /* counts submitted writes, alike on all ranks; tells when a halo copy is stale */
    unsigned long writer;  /* the number of the fused task that last wrote it */
    bool holds_sums;       /* of a reduction */
    struct halo *halos;
    struct record_requests *requests;
    struct parking parking;

    bool dry; /* made in a dry run: it has no handles, and the rest applies */
    double dry_bytes, spare_halo_bytes;
};

/* With `borrowed` the slab is that array, in the memory where device fields live. */
int slab_create(struct slab *slab, const struct field *field, struct tile tile, const void *borrowed);
/* Those of the field's tiles that this rank owns. */
int slabs_create(struct field *field, const void *borrowed);
/* Waits for the slab's tasks. A zeroed struct is allowed. */
void slab_destroy(struct slab *slab);
/* Between a slab that no task uses and plain host memory. A slab that has no values yet leaves `to` as it is. */
int slab_copy_out(const struct slab *slab, void *to);
int slab_copy_in(const struct slab *slab, const void *from);

/* These take the slabs of a paused context through a restart of StarPU. slabs_save copies what StarPU holds on the GPU
 * to the host, and changes nothing else. slabs_restore ends every attempt, and registers the slabs that need it if
 * StarPU `runs`. */
int slabs_save(struct context *context);
void slabs_unregister(struct context *context);
int slabs_restore(struct context *context, bool runs);

/* field_create for slab_create's `borrowed`. */
int field_create_on(struct field **field, struct context *context, const struct tiling *tiling, struct shape shape,
                    enum residence residence, const void *borrowed);
void record_requests_destroy(struct record_requests *requests);

/* Submitting changes a field's bookkeeping, even where the caller only reads its values. */
static inline struct field *field_bookkeeping(const struct field *field)
{
    return (struct field *)field;
}

static inline enum starpu_data_access_mode access_mode(enum access access)
{
    return access == ACCESS_READ ? STARPU_R : access == ACCESS_WRITE ? STARPU_W : STARPU_RW;
}

#endif
