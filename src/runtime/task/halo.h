/* The one primitive for planes: any periodic range of a field, as slabs on the rank that wants it. A local slab stands
 * for itself; planes of another rank arrive in a small copy through StarPU-MPI, which is kept until they change. */
#ifndef STARCELL_RUNTIME_TASK_HALO_H
#define STARCELL_RUNTIME_TASK_HALO_H

#include "runtime/field/slab.h"

struct plane_range {
    int first, count; /* may reach beyond either end of the field */
};

typedef int slab_receiver(struct slab *slab, void *closure);

/* Rank `reader` calls planes_get where every other rank calls planes_offer; calls for one reader keep their order.
 * planes_get hands `receive` slabs that cover the range. */
int planes_get(const struct field *field, struct plane_range range, slab_receiver *receive, void *closure);
int planes_offer(const struct field *field, struct plane_range range, int reader);

/* Takes the leading planes that lie in one tile off the range, and returns that tile's number. */
int planes_next_piece(const struct tiling *tiling, struct plane_range *range, struct tile *piece);

/* The same pair for a piece that rank `writer` computes beside its owner, in the task that is being submitted. */
int planes_duplicate(struct slab **copy, const struct field *field, struct tile piece, enum access access);
int planes_concede(const struct field *field, struct tile piece, enum access access, int writer);

/* Gives the context message tags of its own, in `peers`. One thread at a time may call it. Collective. */
int messages_start(struct context *context);

#endif
