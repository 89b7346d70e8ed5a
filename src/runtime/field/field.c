#include "runtime/field/field.h"

#include "base/error.h"
#include "runtime/context.h"
#include "runtime/field/slab.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/halo.h"

#include <stdlib.h>

/* Below this, a host task is too short to be worth another worker. */
enum { MIN_HOST_SLAB_POINTS = 1 << 15 };
/* The slabs of an upload per CPU worker, if each is then large enough to be worth a transfer of its own. */
enum { UPLOAD_ROUNDS = 3, MIN_UPLOAD_SLAB_POINTS = 1 << 18 };

struct shape grid_shape(const struct grid *grid, int components, enum precision precision)
{
    return (struct shape){grid->n[0], components, grid->dim == 3 ? grid->n[1] : 1, grid->n[grid->dim - 1], precision};
}

static int create_slabs(struct field *field, const struct tiling *tiling)
{
    field->tiling = tiling ? tiling_copy(tiling) : NULL;
    field->slabs = field->tiling ? calloc((size_t)tiling->count, sizeof *field->slabs) : NULL;
    if (!field->slabs)
        return fail(STARCELL_ERR_RESOURCES, "out of memory for the tiles of a field");
    for (int t = 0; t < tiling->count; t++) {
        const struct tile tile = tiling->tiles[t];
        if (tile.owner == ranks_self(ranks_world()))
            TRY(slab_create(&field->slabs[t], field->shape, tile.first, tile.count, field->residence));
    }
    return STARCELL_OK;
}

int field_create(struct field **field, struct context *context, const struct tiling *tiling, struct shape shape,
                 enum residence residence)
{
    struct field *made = malloc(sizeof *made);
    if (made)
        *made = (struct field){.context = context, .shape = shape, .residence = residence, .version = 1};
    const int status = ranks_agree(ranks_world(), made ? create_slabs(made, tiling)
                                                       : fail(STARCELL_ERR_RESOURCES, "out of memory for a field"));
    if (status != STARCELL_OK)
        field_destroy(made);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): once the ranks are abandoned, tasks may still hold the field */
    *field = status == STARCELL_OK ? made : NULL;
    return status;
}

int field_create_tiled(struct field **field, struct context *context, struct tiling *tiling, struct shape shape,
                       enum residence residence)
{
    const int status = field_create(field, context, tiling, shape, residence);
    free(tiling);
    return status;
}

int field_create_like(struct field **field, const struct field *model, int components, enum precision precision)
{
    struct shape shape = model->shape;
    shape.components = components;
    shape.precision = precision;
    return field_create(field, model->context, model->tiling, shape, model->residence);
}

struct tiling *field_host_tiling(const struct context *context, const struct grid *grid)
{
    const size_t useful = grid_points(grid) / (size_t)ranks_count(ranks_world()) / MIN_HOST_SLAB_POINTS;
    const int workers = context_cpu_workers(context);
    return tiling_split(ranks_world(), grid->n[0], useful < (size_t)workers ? (int)useful : workers);
}

struct tiling *field_upload_tiling(const struct context *context, const struct grid *grid)
{
    const size_t useful = grid_points(grid) / (size_t)ranks_count(ranks_world()) / MIN_UPLOAD_SLAB_POINTS;
    const int most = UPLOAD_ROUNDS * context_cpu_workers(context);
    return useful < (size_t)most ? field_host_tiling(context, grid) : tiling_split(ranks_world(), grid->n[0], most);
}

int field_create_host(struct field **field, struct context *context, const struct grid *grid)
{
    return field_create_tiled(field, context, field_host_tiling(context, grid), grid_shape(grid, 1, PRECISION_DOUBLE),
                              ON_HOST);
}

int field_create_record(struct field **field, struct context *context, size_t bytes, enum residence residence)
{
    const struct shape shape = {1, 1, 1, (int)((bytes + sizeof(double) - 1) / sizeof(double)), PRECISION_DOUBLE};
    return field_create_tiled(field, context, tiling_replicate(ranks_world(), 1), shape, residence);
}

void field_destroy(struct field *field)
{
    if (!field || ranks_abandoned())
        return;
    halos_destroy(field->halos);
    for (int t = 0; field->slabs && t < field->tiling->count; t++)
        slab_destroy(&field->slabs[t]);
    mailbox_destroy(field->mailbox);
    free(field->slabs);
    free(field->tiling);
    free(field);
}

struct context *field_context(const struct field *field)
{
    return field->context;
}

struct ranks *field_ranks(const struct field *field)
{
    return context_ranks(field->context);
}

struct shape field_shape(const struct field *field)
{
    return field->shape;
}

const struct tiling *field_tiling(const struct field *field)
{
    return field->tiling;
}

enum residence field_residence(const struct field *field)
{
    return field->residence;
}
