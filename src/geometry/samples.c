#include "geometry/samples.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static const uint32_t UNSEEN = UINT32_MAX;

static double mean_from_axis(const struct block *block, const int point[3], int axis, size_t index)
{
    if (axis == 3 || axis == block->cell.dim)
        return (block->rimmed ? block->rimmed : block->values)[index];
    const size_t n = (size_t)block->cell.n[axis], at = (size_t)point[axis], rim = block->rimmed != NULL;
    const size_t row = index * (n + 2 * rim);
    if (at > 0 && at <= n)
        return mean_from_axis(block, point, axis + 1, row + at - 1 + rim);
    /* Without a rim, the voxel beyond a face is the one at the other end. */
    const size_t first = rim && at > 0 ? n : 0, second = rim ? first + 1 : n - 1;
    return (mean_from_axis(block, point, axis + 1, row + first) +
            mean_from_axis(block, point, axis + 1, row + second)) /
           2;
}

double samples_value(const struct samples *samples, const int point[3])
{
    return mean_from_axis(samples->block, point, 0, 0);
}

void samples_count_voxels(const struct samples *samples, size_t *piece_voxels)
{
    const struct grid *cell = &samples->block->cell;
    memset(piece_voxels, 0, samples->piece_count * sizeof *piece_voxels);
    for (int i = 0; i < cell->n[0]; i++)
        for (int j = 0; j < cell->n[1]; j++)
            for (int k = 0; k < cell->n[2]; k++) {
                const uint32_t piece = samples_piece(samples, (const int[]){i + 1, j + 1, k + (cell->dim == 3)});
                if (piece)
                    piece_voxels[piece - 1]++;
            }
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
    *samples = (struct samples){.block = block, .grid = rimmed_grid(&block->cell)};
    const int *n = samples->grid.n;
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
