/* Tiled fields: one StarPU handle per slab. Every call here is collective, in the same order on all ranks. */
#ifndef STARCELL_RUNTIME_FIELD_FIELD_H
#define STARCELL_RUNTIME_FIELD_FIELD_H

#include "base/grid.h"
#include "runtime/context.h"
#include "runtime/field/planes.h"
#include "runtime/field/tiling.h"

enum residence {
    ON_HOST,   /* only CPU workers touch it */
    ON_DEVICE, /* lives on the GPU if there is one, with no host copy */
    IN_STAGING /* pinned; the only kind that crosses the bus */
};

enum access { ACCESS_READ, ACCESS_WRITE, ACCESS_UPDATE };

struct field;

struct shape grid_shape(const struct grid *grid, int components, enum precision precision);

/* New values are undefined: the first task on a field must write it. The tiling is copied. */
int field_create(struct field **field, struct context *context, const struct tiling *tiling, struct shape shape,
                 enum residence residence);
/* The same, but frees the tiling, which may be the NULL of a failed tiling call. */
int field_create_tiled(struct field **field, struct context *context, struct tiling *tiling, struct shape shape,
                       enum residence residence);
/* With the tiling and extent of `model`; on the device if that is, and otherwise on the host. */
int field_create_like(struct field **field, const struct field *model, int components, enum precision precision);
/* One float64 per grid point on the host, in one slab per CPU worker unless the grid is small. */
int field_create_host(struct field **field, struct context *context, const struct grid *grid);
/* The same, unless it would not fit in memory. */
int field_create_host_if_room(struct field **field, struct context *context, const struct grid *grid);
struct tiling *field_host_tiling(const struct context *context, const struct grid *grid);
/* Finer on large grids, so that the first slabs reach the GPU while the workers still fill the others. */
struct tiling *field_upload_tiling(const struct context *context, const struct grid *grid);
/* One plane of at least `bytes` bytes, of which every rank has a copy. */
int field_create_record(struct field **field, struct context *context, size_t bytes, enum residence residence);
/* Waits for the tasks that use the field. NULL is allowed. */
void field_destroy(struct field *field);

struct context *field_context(const struct field *field);
struct ranks *field_ranks(const struct field *field);
struct shape field_shape(const struct field *field);
const struct tiling *field_tiling(const struct field *field);
/* Whether it is a single slab on a single rank, so that any sequence of tasks on it may be fused. */
bool field_is_one_slab(const struct field *field);
enum residence field_residence(const struct field *field);

/* Has each slab cross the bus as soon as it is written, not when a task that reads them all is ready. */
int field_upload(const struct field *staging);

/* Waits for a record and copies its first `bytes` bytes. */
int field_read_record(const struct field *record, void *value, size_t bytes);
/* The same in two steps, between which more tasks may be submitted: the value is the one at the time of the request.
 * Up to MAX_RECORD_REQUESTS may be open, and are collected in order. */
enum { MAX_RECORD_REQUESTS = 2 };
int field_request_record(const struct field *record);
int field_collect_record(const struct field *record, void *value, size_t bytes);

/* `values` holds planes [first, first + count). */
typedef int slab_visitor(void *values, int first, int count, void *closure);

/* Calls `visit` on the calling thread for each slab of this rank, in order. A failure on any rank fails all. */
int field_visit(const struct field *field, enum access access, slab_visitor *visit, void *closure);
/* Calls `visit` on rank 0 for all planes in order, a few at a time, to read them. A failure fails all ranks. */
int field_stream(const struct field *field, slab_visitor *visit, void *closure);

#endif
