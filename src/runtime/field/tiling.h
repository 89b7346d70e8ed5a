/* How the x-planes of a field are cut into slabs, and which rank owns each. Every rank knows the whole tiling. */
#ifndef STARCELL_RUNTIME_FIELD_TILING_H
#define STARCELL_RUNTIME_FIELD_TILING_H

#include "runtime/machine/ranks.h"

enum { MIN_SLAB_PLANES = 2 };

struct tile {
    int first, count, owner;
};

struct tiling {
    int planes, count;
    bool replicated; /* tile r holds every plane, on rank r */
    struct tile tiles[];
};

/* Each returns NULL if memory runs out. Release a tiling with free(). */

/* At most `slabs_per_rank` slabs on each rank. A rank's planes do not depend on that number. */
struct tiling *tiling_split(const struct ranks *ranks, int planes, int slabs_per_rank);
/* One whole copy on every rank. */
struct tiling *tiling_replicate(const struct ranks *ranks, int planes);
/* The slabs of `fine` on a grid with fewer planes, at least half as many. */
struct tiling *tiling_coarsen(const struct tiling *fine, int planes);
struct tiling *tiling_copy(const struct tiling *tiling);

int tiling_thinnest(const struct tiling *tiling);
/* The tile that holds a plane, in a tiling that is not replicated. */
int tiling_find(const struct tiling *tiling, int plane);
/* The number of ranks that own planes of a field with this many. */
int tiling_busy_ranks(const struct ranks *ranks, int planes);
/* This rank's planes of a field with this many; an idle rank has none. */
struct tile tiling_share(const struct ranks *ranks, int planes);

#endif
