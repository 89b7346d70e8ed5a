#include "geometry/samples.h"

#include "base/text.h"

#include <stdlib.h>

static const uint32_t UNSEEN = UINT32_MAX;

static double mean_from_axis(const struct block *block, const int point[3], int axis, size_t index)
{
    if (axis == 3 || axis == block->cell.dim)
        return block->values[index];
    const size_t n = (size_t)block->cell.n[axis], at = (size_t)point[axis];
    if (at > 0 && at <= n)
        return mean_from_axis(block, point, axis + 1, index * n + at - 1);
    return (mean_from_axis(block, point, axis + 1, index * n) +
            mean_from_axis(block, point, axis + 1, index * n + n - 1)) /
           2;
}

double samples_value(const struct samples *samples, const int point[3])
{
    return mean_from_axis(samples->block, point, 0, 0);
}

static void fill_piece(struct samples *samples, uint32_t seed, uint32_t *queue)
{
    const int *n = samples->grid.n;
    const uint32_t strides[3] = {(uint32_t)n[1] * n[2], n[2], 1};
    uint32_t count = 0;
    queue[count++] = seed;
    samples->pieces[seed] = ++samples->piece_count;
    for (uint32_t next = 0; next < count; next++)
        for (int face = 0; face < 2 * samples->grid.dim; face++) {
            const int axis = face / 2, at = (int)(queue[next] / strides[axis] % n[axis]);
            const uint32_t other = face % 2 ? queue[next] + strides[axis] : queue[next] - strides[axis];
            if (at != (face % 2 ? n[axis] - 1 : 0) && samples->pieces[other] == UNSEEN) {
                samples->pieces[other] = samples->piece_count;
                queue[count++] = other;
            }
        }
}

int samples_take(struct samples *samples, const struct block *block)
{
    *samples = (struct samples){.block = block, .grid = block->cell};
    int *n = samples->grid.n;
    for (int axis = 0; axis < block->cell.dim; axis++)
        n[axis] += 2;
    const size_t count = grid_points(&samples->grid);
    if (count >= UNSEEN)
        return fail(STARCELL_ERR_RESOURCES, "the cell has %zu voxels, which is too many for a mesh",
                    grid_points(&block->cell));
    uint32_t *piece = samples->pieces = calloc(count, sizeof *piece), *queue = calloc(count, sizeof *queue);
    if (!piece || !queue) {
        free(queue);
        return fail_memory();
    }
    for (int i = 0; i < n[0]; i++)
        for (int j = 0; j < n[1]; j++)
            for (int k = 0; k < n[2]; k++)
                *piece++ = samples_value(samples, (const int[]){i, j, k}) > 0 ? UNSEEN : 0;
    for (uint32_t seed = 0; seed < count; seed++)
        if (samples->pieces[seed] == UNSEEN)
            fill_piece(samples, seed, queue);
    free(queue);
    return STARCELL_OK;
}
