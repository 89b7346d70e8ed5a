/* Access to a field's values from the submitting thread. */
#include "base/error.h"
#include "runtime/field/slab.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

enum { STREAM_BYTES = 8 << 20 };

struct record_request {
    const struct slab *slab;
    void *bytes;
    sem_t arrived;
};

/* A callback copies the record here, so that the tasks after it need not wait for the submitting thread. */
struct record_requests {
    struct record_request open[MAX_RECORD_REQUESTS];
    unsigned long requested, collected;
    char bytes[];
};

static struct record_requests *create_requests(const struct slab *slab)
{
    struct record_requests *requests = calloc(1, sizeof *requests + MAX_RECORD_REQUESTS * slab->bytes);
    for (size_t i = 0; requests && i < MAX_RECORD_REQUESTS; i++) {
        requests->open[i].slab = slab;
        requests->open[i].bytes = requests->bytes + i * slab->bytes;
        sem_init(&requests->open[i].arrived, 0, 0);
    }
    return requests;
}

static const void *await_request(struct record_requests *requests)
{
    struct record_request *request = &requests->open[requests->collected++ % MAX_RECORD_REQUESTS];
    while (sem_wait(&request->arrived) != 0 && errno == EINTR)
        continue;
    return request->bytes;
}

void record_requests_destroy(struct record_requests *requests)
{
    if (!requests)
        return;
    while (requests->collected < requests->requested)
        await_request(requests);
    for (int i = 0; i < MAX_RECORD_REQUESTS; i++)
        sem_destroy(&requests->open[i].arrived);
    free(requests);
}

static void copy_record(void *argument)
{
    struct record_request *request = argument;
    struct context *context = request->slab->field->context;
    starpu_data_handle_t handle = request->slab->handle;
    memcpy(request->bytes, starpu_data_handle_to_pointer(handle, STARPU_MAIN_RAM), request->slab->bytes);
    starpu_data_release_on_node(handle, STARPU_MAIN_RAM);
    sem_post(&request->arrived);
    context_end_work(context);
}

/* Has `callback` called, which must release the slab and end the context's work, once the slab can be read on `node`.
 */
static int fetch_later(const struct slab *slab, int node, void (*callback)(void *), void *argument)
{
    context_begin_work(slab->field->context);
    const int code = starpu_data_acquire_on_node_cb(slab->handle, node, STARPU_R, callback, argument);
    if (code == 0)
        return STARCELL_OK;
    context_end_work(slab->field->context);
    return fail(STARCELL_ERR_RUNTIME, "cannot fetch a slab: %s", strerror(-code));
}

static int request_record(const struct field *record)
{
    const struct slab *slab = &record->slabs[ranks_self(record->context->ranks)];
    if (!record->requests)
        field_bookkeeping(record)->requests = create_requests(slab);
    struct record_requests *requests = record->requests;
    if (!requests)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a record of %zu bytes", slab->bytes);
    if (requests->requested - requests->collected == MAX_RECORD_REQUESTS)
        return fail(STARCELL_ERR_RUNTIME, "a record has %d open requests already", MAX_RECORD_REQUESTS);
    struct record_request *request = &requests->open[requests->requested % MAX_RECORD_REQUESTS];
    TRY(fetch_later(slab, STARPU_MAIN_RAM, copy_record, request));
    requests->requested++;
    return STARCELL_OK;
}

int field_request_record(const struct field *record)
{
    struct context *context = record->context;
    if (context->dry_run)
        return STARCELL_OK;
    TRY(context_enter(context, CALL_LOCAL));
    return context_leave(context, ranks_abandon(context->ranks, request_record(record)));
}

int field_collect_record(const struct field *record, void *value, size_t bytes)
{
    if (ranks_abandoned(record->context->ranks))
        return STARCELL_ERR_RUNTIME;
    if (record->context->dry_run) {
        memset(value, 0, bytes);
        return STARCELL_OK;
    }
    if (!record->requests || record->requests->collected == record->requests->requested)
        return fail(STARCELL_ERR_RUNTIME, "a record was collected without a request");
    memcpy(value, await_request(record->requests), bytes);
    return context_status(record->context);
}

int field_read_record(const struct field *record, void *value, size_t bytes)
{
    TRY(field_request_record(record));
    return field_collect_record(record, value, bytes);
}

static void release_on_device(void *argument)
{
    const struct slab *slab = argument;
    struct context *context = slab->field->context;
    starpu_data_release_on_node(slab->handle, context->gpu_node);
    context_end_work(context);
}

/* StarPU's prefetch would not wait for the task that writes the slab. */
int field_upload(const struct field *staging)
{
    struct context *context = staging->context;
    if (context->dry_run || !context_has_gpu(context) || context->any_worker)
        return STARCELL_OK;
    TRY(context_enter(context, CALL_LOCAL));
    int status = STARCELL_OK;
    for (int t = 0; t < staging->tiling->count && status == STARCELL_OK; t++)
        if (staging->slabs[t].handle)
            status = fetch_later(&staging->slabs[t], context->gpu_node, release_on_device, &staging->slabs[t]);
    return context_leave(context, ranks_abandon(context->ranks, status));
}

static int visit_slab(const struct slab *slab, enum access access, slab_visitor *visit, void *closure)
{
    const int code = starpu_data_acquire_on_node(slab->handle, STARPU_MAIN_RAM, access_mode(access));
    if (code != 0)
        return fail(STARCELL_ERR_RUNTIME, "cannot fetch a slab: %s", strerror(-code));
    const int status =
        visit(starpu_data_handle_to_pointer(slab->handle, STARPU_MAIN_RAM), slab->first, slab->count, closure);
    starpu_data_release_on_node(slab->handle, STARPU_MAIN_RAM);
    return status;
}

static int enter_field(const struct field *field)
{
    if (field->parking.parked)
        return fail(STARCELL_ERR_RUNTIME, "a field is parked on the host, and cannot be visited");
    return context_enter(field->context, CALL_COLLECTIVE);
}

int field_visit(const struct field *field, enum access access, slab_visitor *visit, void *closure)
{
    struct context *context = field->context;
    if (context->dry_run)
        return STARCELL_OK;
    TRY(enter_field(field));
    if (access != ACCESS_READ)
        field_bookkeeping(field)->version++;
    int status = STARCELL_OK;
    for (int t = 0; t < field->tiling->count && status == STARCELL_OK; t++)
        if (field->slabs[t].handle)
            status = visit_slab(&field->slabs[t], access, visit, closure);
    return context_leave(context,
                         ranks_agree(context->ranks, status == STARCELL_OK ? context_status(context) : status));
}

struct stream {
    struct ranks *ranks;
    slab_visitor *visit;
    void *closure;
    size_t plane_bytes;
    int planes_at_once, owner, status;
    char *buffer; /* rank 0's, for the planes of other ranks */
};

/* Runs on the slab's owner, with its values, and on rank 0. After a failure the planes still travel. */
static int stream_slab(void *values, int first, int count, void *closure)
{
    struct stream *stream = closure;
    for (int done = 0; done < count; done += stream->planes_at_once) {
        const int planes = count - done < stream->planes_at_once ? count - done : stream->planes_at_once;
        char *part = values ? (char *)values + (size_t)done * stream->plane_bytes : stream->buffer;
        ranks_pass(stream->ranks, part, (size_t)planes * stream->plane_bytes, stream->owner, 0);
        if (ranks_self(stream->ranks) == 0 && stream->status == STARCELL_OK)
            stream->status = stream->visit(part, first + done, planes, stream->closure);
    }
    return STARCELL_OK;
}

static int stream_field(const struct field *field, slab_visitor *visit, void *closure)
{
    struct ranks *ranks = field->context->ranks;
    const struct tiling *tiling = field->tiling;
    struct stream stream = {ranks, visit, closure, shape_plane_bytes(field->shape), 1, 0, STARCELL_OK, NULL};
    while (stream.planes_at_once < tiling_thinnest(tiling) &&
           (size_t)stream.planes_at_once * stream.plane_bytes < STREAM_BYTES)
        stream.planes_at_once++;
    int status = STARCELL_OK;
    if (ranks_self(ranks) == 0 && ranks_count(ranks) > 1) {
        stream.buffer = malloc((size_t)stream.planes_at_once * stream.plane_bytes);
        if (!stream.buffer)
            status = fail(STARCELL_ERR_RESOURCES, "out of memory for %d planes", stream.planes_at_once);
    }
    status = ranks_agree(ranks, status);
    for (int t = 0; t < (tiling->replicated ? 1 : tiling->count) && status == STARCELL_OK; t++) {
        stream.owner = tiling->tiles[t].owner;
        if (field->slabs[t].handle)
            status = visit_slab(&field->slabs[t], ACCESS_READ, stream_slab, &stream);
        else if (ranks_self(ranks) == 0)
            status = stream_slab(NULL, tiling->tiles[t].first, tiling->tiles[t].count, &stream);
    }
    free(stream.buffer);
    TRY(status);
    return ranks_agree(ranks, stream.status == STARCELL_OK ? context_status(field->context) : stream.status);
}

int field_stream(const struct field *field, slab_visitor *visit, void *closure)
{
    if (field->context->dry_run)
        return STARCELL_OK;
    TRY(enter_field(field));
    return context_leave(field->context, stream_field(field, visit, closure));
}
