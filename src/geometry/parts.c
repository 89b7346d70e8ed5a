#include "geometry/parts.h"

#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>

enum state { EMPTY, KEPT, UNSEEN, MEASURED };

struct flood {
    struct grid grid;
    bool periodic;
    unsigned char *states;
    uint32_t *queue;
};

struct voxel {
    int at[3];
};

static struct voxel locate(const struct grid *grid, uint32_t index)
{
    const uint32_t row = index / (uint32_t)grid->n[2];
    return (struct voxel){{(int)(row / grid->n[1]), (int)(row % grid->n[1]), (int)(index % grid->n[2])}};
}

/* Gives `state` to the voxels connected to `seed`, lists them in the queue, and counts them. */
static uint32_t fill(const struct flood *flood, uint32_t seed, enum state state)
{
    const int *n = flood->grid.n;
    const int64_t strides[3] = {(int64_t)n[1] * n[2], n[2], 1};
    const unsigned char old = flood->states[seed];
    uint32_t count = 0;
    flood->queue[count++] = seed;
    flood->states[seed] = state;
    for (uint32_t next = 0; next < count; next++) {
        const uint32_t index = flood->queue[next];
        const struct voxel voxel = locate(&flood->grid, index);
        for (int face = 0; face < 2 * flood->grid.dim; face++) {
            const int axis = face / 2, step = face % 2 ? 1 : -1;
            const bool wraps = voxel.at[axis] == (step > 0 ? n[axis] - 1 : 0);
            const int64_t other = index + strides[axis] * step * (wraps ? 1 - n[axis] : 1);
            if ((flood->periodic || !wraps) && flood->states[other] == old) {
                flood->states[other] = state;
                flood->queue[count++] = (uint32_t)other;
            }
        }
    }
    return count;
}

static void mark_solid(const struct flood *flood, const struct block *block)
{
    unsigned char *state = flood->states;
    for (int i = 0; i < flood->grid.n[0]; i++)
        for (int j = 0; j < flood->grid.n[1]; j++)
            for (int k = 0; k < flood->grid.n[2]; k++)
                *state++ = block_value(block, i, j, k) > 0 ? UNSEEN : EMPTY;
}

/* Names each solid voxel of the cell by the first voxel of its piece. */
static void label_pieces(const struct flood *cell, const struct block *block, uint32_t *pieces)
{
    mark_solid(cell, block);
    for (uint32_t seed = 0; seed < grid_points(&cell->grid); seed++) {
        const uint32_t count = cell->states[seed] == UNSEEN ? fill(cell, seed, KEPT) : 0;
        for (uint32_t v = 0; v < count; v++)
            pieces[cell->queue[v]] = seed;
    }
}

static uint32_t piece_of(const struct flood *flood, const struct block *block, const uint32_t *pieces, uint32_t index)
{
    const struct voxel voxel = locate(&flood->grid, index);
    return pieces[block_index(block, voxel.at[0], voxel.at[1], voxel.at[2])];
}

static void drop_fragments(struct parts *parts, const struct flood *flood, const struct block *block,
                           const uint32_t *pieces, uint32_t *largest)
{
    const size_t voxels = grid_points(&flood->grid);
    mark_solid(flood, block);
    for (uint32_t seed = 0; seed < voxels; seed++) {
        if (flood->states[seed] != UNSEEN)
            continue;
        const uint32_t size = fill(flood, seed, MEASURED), piece = piece_of(flood, block, pieces, seed);
        if (size > largest[piece])
            largest[piece] = size;
    }
    for (uint32_t seed = 0; seed < voxels; seed++) {
        if (flood->states[seed] != MEASURED)
            continue;
        const size_t size = fill(flood, seed, KEPT);
        if (2 * size >= largest[piece_of(flood, block, pieces, seed)]) {
            parts->count++;
            parts->kept_voxels += size;
        } else {
            parts->dropped++;
            parts->dropped_voxels += fill(flood, seed, EMPTY);
        }
    }
}

int parts_find(struct parts *parts, const struct block *block)
{
    const struct grid grid = block_grid(block);
    const size_t voxels = grid_points(&grid), cell_voxels = grid_points(&block->cell);
    *parts = (struct parts){0};
    if (voxels > INT32_MAX)
        return fail(STARCELL_ERR_RESOURCES, "the block has %zu voxels, and a mesh allows %d; lower --repeat", voxels,
                    INT32_MAX);
    parts->kept = calloc(voxels, 1);
    uint32_t *work = calloc(voxels + 2 * cell_voxels, sizeof *work);
    if (!parts->kept || !work) {
        free(work);
        return fail(STARCELL_ERR_RESOURCES, "there is too little memory to mesh %zu voxels; lower --repeat", voxels);
    }
    uint32_t *pieces = work + voxels;
    label_pieces(&(struct flood){block->cell, true, parts->kept, work}, block, pieces);
    drop_fragments(parts, &(struct flood){grid, false, parts->kept, work}, block, pieces, pieces + cell_voxels);
    free(work);
    return STARCELL_OK;
}
