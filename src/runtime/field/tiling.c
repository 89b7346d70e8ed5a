#include "runtime/field/tiling.h"

#include "runtime/machine/ranks.h"

#include <stdlib.h>
#include <string.h>

static struct tiling *allocate(int planes, int room)
{
    struct tiling *tiling = calloc(1, sizeof *tiling + (size_t)room * sizeof(struct tile));
    if (tiling)
        tiling->planes = planes;
    return tiling;
}

static int most_slabs(int planes, int wanted)
{
    const int most = planes / MIN_SLAB_PLANES;
    const int slabs = wanted < most ? wanted : most;
    return slabs < 1 ? 1 : slabs;
}

static struct tile part_of(struct tile whole, int part, int parts)
{
    const int first = (int)((long)whole.count * part / parts), end = (int)((long)whole.count * (part + 1) / parts);
    return (struct tile){whole.first + first, end - first, whole.owner};
}

int tiling_busy_ranks(const struct ranks *ranks, int planes)
{
    return most_slabs(planes, ranks_count(ranks));
}

static struct tile share_of(const struct ranks *ranks, int planes, int rank)
{
    const int busy = tiling_busy_ranks(ranks, planes);
    return rank < busy ? part_of((struct tile){0, planes, rank}, rank, busy) : (struct tile){planes, 0, rank};
}

struct tile tiling_share(const struct ranks *ranks, int planes)
{
    return share_of(ranks, planes, ranks_self(ranks));
}

struct tiling *tiling_split(const struct ranks *ranks, int planes, int slabs_per_rank)
{
    struct tiling *tiling = allocate(planes, tiling_busy_ranks(ranks, planes) * most_slabs(planes, slabs_per_rank));
    for (int rank = 0; tiling && rank < tiling_busy_ranks(ranks, planes); rank++) {
        const struct tile share = share_of(ranks, planes, rank);
        const int slabs = most_slabs(share.count, slabs_per_rank);
        for (int slab = 0; slab < slabs; slab++)
            tiling->tiles[tiling->count++] = part_of(share, slab, slabs);
    }
    return tiling;
}

struct tiling *tiling_replicate(const struct ranks *ranks, int planes)
{
    struct tiling *tiling = allocate(planes, ranks_count(ranks));
    if (!tiling)
        return NULL;
    tiling->replicated = true;
    for (int rank = 0; rank < ranks_count(ranks); rank++)
        tiling->tiles[tiling->count++] = (struct tile){0, planes, rank};
    return tiling;
}

struct tiling *tiling_copy(const struct tiling *tiling)
{
    struct tiling *copy = allocate(tiling->planes, tiling->count);
    if (copy)
        memcpy(copy, tiling, sizeof *tiling + (size_t)tiling->count * sizeof(struct tile));
    return copy;
}

struct tiling *tiling_coarsen(const struct tiling *fine, int planes)
{
    struct tiling *coarse = tiling_copy(fine);
    if (!coarse)
        return NULL;
    coarse->planes = planes;
    /* A coarse plane goes with the fine plane at or just below it, so grid transfers reach only the next slab. */
    for (struct tile *tile = coarse->tiles; tile < coarse->tiles + coarse->count; tile++) {
        const long end = ((long)(tile->first + tile->count) * planes + fine->planes - 1) / fine->planes;
        tile->first = (int)(((long)tile->first * planes + fine->planes - 1) / fine->planes);
        tile->count = (int)end - tile->first;
    }
    return coarse;
}

int tiling_thinnest(const struct tiling *tiling)
{
    int thinnest = tiling->planes;
    for (int t = 0; t < tiling->count; t++)
        if (tiling->tiles[t].count < thinnest)
            thinnest = tiling->tiles[t].count;
    return thinnest;
}

int tiling_find(const struct tiling *tiling, int plane)
{
    int low = 0, high = tiling->count - 1;
    while (low < high) {
        const int middle = (low + high + 1) / 2;
        if (tiling->tiles[middle].first <= plane)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
