#include "runtime/field/transposed.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

/* More layers make better use of each line of the cache. */
static const double BATCH_BYTES = 64 << 20, MOST_LAYERS = 16;

/* Some layers of the planes from `first_plane` on, as [slab][layer][row][plane][component]. */
struct batch {
    struct shape shape;
    int components, first_plane, first_layer, layers;
    float *values;
};

static size_t line_count(const struct batch *batch)
{
    return (size_t)batch->layers * (size_t)batch->shape.rows;
}

static float *slab_values(const struct batch *batch, int first)
{
    return batch->values + (size_t)(first - batch->first_plane) * line_count(batch) * (size_t)batch->components;
}

static int pack_slab(void *values, int first, int count, void *closure)
{
    const struct batch *batch = closure;
    const size_t rows = (size_t)batch->shape.rows, columns = (size_t)batch->shape.columns;
    const size_t components = (size_t)batch->components, line = (size_t)count * components;
    float *packed = slab_values(batch, first);
    for (size_t row = 0; row < rows; row++)
        for (size_t k = 0; k < line; k++) {
            const float *in = (const float *)values + k / components * shape_plane_values(batch->shape) +
                              (k % components * rows + row) * columns + batch->first_layer;
            for (size_t layer = 0; layer < (size_t)batch->layers; layer++)
                packed[(layer * rows + row) * line + k] = in[layer];
        }
    return STARCELL_OK;
}

static int stream_batch(const struct field *field, struct batch *batch, run_visitor *visit, void *closure)
{
    struct ranks *ranks = field_ranks(field);
    const struct tile *tiles = field_tiling(field)->tiles, *end = tiles + field_tiling(field)->count;
    TRY(field_visit(field, ACCESS_READ, pack_slab, batch));
    for (const struct tile *tile = tiles; tile < end; tile++)
        if (ranks_self(ranks) == 0 || ranks_self(ranks) == tile->owner)
            ranks_pass(ranks, slab_values(batch, tile->first),
                       line_count(batch) * tile->count * batch->components * sizeof(float), tile->owner, 0);
    for (size_t line = 0; line < line_count(batch) && ranks_self(ranks) == 0; line++)
        for (const struct tile *tile = tiles; tile < end; tile++) {
            const size_t count = (size_t)tile->count * (size_t)batch->components;
            visit(slab_values(batch, tile->first) + line * count, count, closure);
        }
    return STARCELL_OK;
}

int field_stream_transposed(const struct field *field, int components, run_visitor *visit, void *closure)
{
    struct ranks *ranks = field_ranks(field);
    const struct shape shape = field_shape(field);
    const struct tile held =
        ranks_self(ranks) == 0 ? (struct tile){0, shape.planes, 0} : tiling_share(ranks, shape.planes);
    const size_t per_plane = (size_t)shape.rows * (size_t)components;
    const int most = (int)fmax(1, fmin(MOST_LAYERS, BATCH_BYTES / (double)(per_plane * shape.planes * sizeof(float))));
    struct batch batch = {shape, components, held.first,
                          0,     0,          calloc(per_plane * held.count * most + 1, sizeof(float))};
    int status =
        ranks_agree(ranks, batch.values ? STARCELL_OK
                                        : fail(STARCELL_ERR_RESOURCES, "out of memory for %d layers of a field", most));
    for (; batch.first_layer < shape.columns && batch.values && status == STARCELL_OK; batch.first_layer += most) {
        batch.layers = (int)fmin(most, shape.columns - batch.first_layer);
        status = stream_batch(field, &batch, visit, closure);
    }
    free(batch.values);
    return status;
}
