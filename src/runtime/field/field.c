#include "runtime/field/field.h"

#include "base/error.h"
#include "runtime/field/memory.h"
#include "runtime/field/slab.h"

#include <stdlib.h>

/* Below this, a host task is too short to be worth another worker. */
enum { MIN_HOST_SLAB_POINTS = 1 << 15 };
/* The slabs of an upload per CPU worker, if each is then large enough to be worth a transfer of its own. */
enum { UPLOAD_ROUNDS = 3, MIN_UPLOAD_SLAB_POINTS = 1 << 18 };
/* One plane of each neighbour's, and one for each. */
enum { STENCIL_HALO_PLANES = 4 };

struct shape grid_shape(const struct grid *grid, int components, enum precision precision)
{
    return (struct shape){grid->n[0],   components, grid->dim == 3 ? grid->n[1] : 1, grid->n[grid->dim - 1], precision,
                          grid->octant, 0};
}

/* Books what a field of a dry run would take. Its halo copies are only known if its tasks are submitted too. */
static void count_dry_field(struct field *field)
{
    const double plane_bytes = (double)shape_plane_bytes(field->shape);
    for (int t = 0; t < field->tiling->count; t++)
        field->dry_bytes += (double)field->slabs[t].bytes;
    if (field->dry_bytes > 0 && field->dry_bytes < plane_bytes * field->shape.planes)
        field->spare_halo_bytes = STENCIL_HALO_PLANES * plane_bytes;
    field->dry_bytes += field->spare_halo_bytes;
    memory_count(field->context, field->residence, field->dry_bytes);
}

static int create_slabs(struct field *field, const struct tiling *tiling, const void *borrowed)
{
    field->tiling = tiling ? tiling_copy(tiling) : NULL;
    field->slabs = field->tiling ? calloc((size_t)tiling->count, sizeof *field->slabs) : NULL;
    if (!field->slabs)
        return fail(STARCELL_ERR_RESOURCES, "out of memory for the tiles of a field");
    TRY(slabs_create(field, borrowed));
    if (field->dry)
        count_dry_field(field);
    return STARCELL_OK;
}

static void free_field(struct field *field)
{
    while (field->halos) {
        struct halo *halo = field->halos;
        field->halos = halo->next;
        slab_destroy(&halo->copy);
        free(halo);
    }
    for (int t = 0; field->slabs && t < field->tiling->count; t++)
        slab_destroy(&field->slabs[t]);
    if (field->dry)
        memory_count(field->context, field->residence, -field->dry_bytes);
    memory_count(field->context, ON_HOST, -(double)field->parking.bytes);
    free(field->parking.values);
    record_requests_destroy(field->requests);
    free(field->slabs);
    free(field->tiling);
    free(field);
}

/* A restart of StarPU has to find every handle. */
static void add_to_context(struct field *field)
{
    field->next = field->context->fields;
    if (field->next)
        field->next->previous = field;
    field->context->fields = field;
}

static void remove_from_context(struct field *field)
{
    *(field->previous ? &field->previous->next : &field->context->fields) = field->next;
    if (field->next)
        field->next->previous = field->previous;
}

int field_create_on(struct field **field, struct context *context, const struct tiling *tiling, struct shape shape,
                    enum residence residence, const void *borrowed)
{
    *field = NULL;
    TRY(context_enter(context, CALL_COLLECTIVE));
    struct field *made = malloc(sizeof *made);
    if (made)
        *made = (struct field){.context = context,
                               .shape = shape,
                               .residence = residence,
                               .version = FIRST_VERSION,
                               .dry = context->dry_run};
    int status =
        made ? create_slabs(made, tiling, borrowed) : fail(STARCELL_ERR_RESOURCES, "out of memory for a field");
    if (!context->dry_run)
        status = ranks_agree(context->ranks, status);
    if (made && status != STARCELL_OK)
        free_field(made);
    else
        *field = made;
    if (*field && !context->dry_run)
        add_to_context(*field);
    return context_leave(context, status);
}

int field_create(struct field **field, struct context *context, const struct tiling *tiling, struct shape shape,
                 enum residence residence)
{
    return field_create_on(field, context, tiling, shape, residence, NULL);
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
    return field_create(field, model->context, model->tiling, shape,
                        model->residence == ON_DEVICE ? ON_DEVICE : ON_HOST);
}

struct tiling *field_host_tiling(const struct context *context, const struct grid *grid)
{
    const size_t useful = grid_points(grid) / (size_t)ranks_count(context->ranks) / MIN_HOST_SLAB_POINTS;
    const int workers = context_cpu_workers(context);
    return tiling_split(context->ranks, grid->n[0], useful < (size_t)workers ? (int)useful : workers);
}

struct tiling *field_upload_tiling(const struct context *context, const struct grid *grid)
{
    const size_t useful = grid_points(grid) / (size_t)ranks_count(context->ranks) / MIN_UPLOAD_SLAB_POINTS;
    const int most = UPLOAD_ROUNDS * context_cpu_workers(context);
    return useful < (size_t)most ? field_host_tiling(context, grid) : tiling_split(context->ranks, grid->n[0], most);
}

int field_create_host(struct field **field, struct context *context, const struct grid *grid)
{
    return field_create_tiled(field, context, field_host_tiling(context, grid), grid_shape(grid, 1, PRECISION_DOUBLE),
                              ON_HOST);
}

struct field_order {
    struct context *context;
    const struct grid *grid;
};

static int allocate_field(void *closure)
{
    const struct field_order *order = closure;
    struct field *field = NULL;
    const int status = field_create_host(&field, order->context, order->grid);
    field_destroy(field);
    return status;
}

int field_create_host_if_room(struct field **field, struct context *context, const struct grid *grid)
{
    TRY(context_check_need(context, allocate_field, &(struct field_order){context, grid}, NULL));
    return field_create_host(field, context, grid);
}

int field_create_record(struct field **field, struct context *context, size_t bytes, enum residence residence)
{
    const struct shape shape = {1, 1, 1, (int)((bytes + sizeof(double) - 1) / sizeof(double)), PRECISION_DOUBLE, 0, 0};
    return field_create_tiled(field, context, tiling_replicate(context->ranks, 1), shape, residence);
}

void field_destroy(struct field *field)
{
    /* On a rank that is out of step, tasks may still hold the field. */
    if (!field || context_enter(field->context, CALL_CLEAN_UP) != STARCELL_OK)
        return;
    struct context *context = field->context;
    if (!field->dry)
        remove_from_context(field);
    free_field(field);
    (void)context_leave(context, STARCELL_OK);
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

bool field_is_one_slab(const struct field *field)
{
    return ranks_count(field_ranks(field)) == 1 && field->tiling->count == 1;
}

enum residence field_residence(const struct field *field)
{
    return field->residence;
}
