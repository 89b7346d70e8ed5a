/* Access to a field's values from the submitting thread. */
#include "base/error.h"
#include "runtime/field/slab.h"
#include "runtime/machine/placement.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/worker.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

enum { STREAM_BYTES = 8 << 20 };

struct letter {
    const struct slab *slab;
    void *bytes;
    sem_t arrived;
};

/* A callback copies the record here, so that the tasks after it need not wait for the submitting thread. */
struct mailbox {
    struct letter letters[MAX_RECORD_REQUESTS];
    unsigned long requested, collected;
    char bytes[];
};

static struct mailbox *mailbox_create(const struct slab *slab)
{
    struct mailbox *mailbox = calloc(1, sizeof *mailbox + MAX_RECORD_REQUESTS * slab->bytes);
    for (size_t i = 0; mailbox && i < MAX_RECORD_REQUESTS; i++) {
        mailbox->letters[i].slab = slab;
        mailbox->letters[i].bytes = mailbox->bytes + i * slab->bytes;
        sem_init(&mailbox->letters[i].arrived, 0, 0);
    }
    return mailbox;
}

static const void *await_letter(struct mailbox *mailbox)
{
    struct letter *letter = &mailbox->letters[mailbox->collected++ % MAX_RECORD_REQUESTS];
    while (sem_wait(&letter->arrived) != 0 && errno == EINTR)
        continue;
    return letter->bytes;
}

void mailbox_destroy(struct mailbox *mailbox)
{
    if (!mailbox)
        return;
    while (mailbox->collected < mailbox->requested)
        await_letter(mailbox);
    for (int i = 0; i < MAX_RECORD_REQUESTS; i++)
        sem_destroy(&mailbox->letters[i].arrived);
    free(mailbox);
}

static void deliver(void *argument)
{
    struct letter *letter = argument;
    starpu_data_handle_t handle = letter->slab->handle;
    memcpy(letter->bytes, starpu_data_handle_to_pointer(handle, STARPU_MAIN_RAM), letter->slab->bytes);
    starpu_data_release_on_node(handle, STARPU_MAIN_RAM);
    sem_post(&letter->arrived);
}

static int request_record(const struct field *record)
{
    const struct slab *slab = &record->slabs[ranks_self(ranks_world())];
    if (!record->mailbox)
        field_bookkeeping(record)->mailbox = mailbox_create(slab);
    struct mailbox *mailbox = record->mailbox;
    if (!mailbox)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a record of %zu bytes", slab->bytes);
    if (mailbox->requested - mailbox->collected == MAX_RECORD_REQUESTS)
        return fail(STARCELL_ERR_RUNTIME, "a record has %d open requests already", MAX_RECORD_REQUESTS);
    struct letter *letter = &mailbox->letters[mailbox->requested % MAX_RECORD_REQUESTS];
    const int code = starpu_data_acquire_on_node_cb(slab->handle, STARPU_MAIN_RAM, STARPU_R, deliver, letter);
    if (code != 0)
        return fail(STARCELL_ERR_RUNTIME, "cannot fetch a record: %s", strerror(-code));
    mailbox->requested++;
    return STARCELL_OK;
}

int field_request_record(const struct field *record)
{
    return in_dry_run() ? STARCELL_OK : ranks_abandon(request_record(record));
}

int field_collect_record(const struct field *record, void *value, size_t bytes)
{
    if (ranks_abandoned())
        return STARCELL_ERR_RUNTIME;
    if (in_dry_run()) {
        memset(value, 0, bytes);
        return STARCELL_OK;
    }
    if (!record->mailbox || record->mailbox->collected == record->mailbox->requested)
        return fail(STARCELL_ERR_RUNTIME, "a record was collected without a request");
    memcpy(value, await_letter(record->mailbox), bytes);
    return workers_status();
}

int field_read_record(const struct field *record, void *value, size_t bytes)
{
    TRY(field_request_record(record));
    return field_collect_record(record, value, bytes);
}

static int device_node(void)
{
    return (int)starpu_worker_get_memory_node((unsigned)starpu_worker_get_by_type(STARPU_HIP_WORKER, 0));
}

static void release_on_device(void *handle)
{
    starpu_data_release_on_node(handle, device_node());
}

/* StarPU's prefetch would not wait for the task that writes the slab. */
int field_upload(const struct field *staging)
{
    if (in_dry_run() || !runtime_has_gpu() || runtime_any_worker())
        return STARCELL_OK;
    for (int t = 0; t < staging->tiling->count; t++) {
        starpu_data_handle_t handle = staging->slabs[t].handle;
        const int code =
            handle ? starpu_data_acquire_on_node_cb(handle, device_node(), STARPU_R, release_on_device, handle) : 0;
        if (code != 0)
            return ranks_abandon(fail(STARCELL_ERR_RUNTIME, "cannot send a slab to the GPU: %s", strerror(-code)));
    }
    return STARCELL_OK;
}

static int visit_slab(const struct slab *slab, enum access access, slab_visitor *visit, void *closure)
{
    if (ranks_abandoned())
        return STARCELL_ERR_RUNTIME;
    const int code = starpu_data_acquire_on_node(slab->handle, STARPU_MAIN_RAM, access_mode(access));
    if (code != 0)
        return fail(STARCELL_ERR_RUNTIME, "cannot fetch a slab: %s", strerror(-code));
    const int status =
        visit(starpu_data_handle_to_pointer(slab->handle, STARPU_MAIN_RAM), slab->first, slab->count, closure);
    starpu_data_release_on_node(slab->handle, STARPU_MAIN_RAM);
    return status;
}

int field_visit(const struct field *field, enum access access, slab_visitor *visit, void *closure)
{
    if (in_dry_run())
        return STARCELL_OK;
    if (access != ACCESS_READ)
        field_bookkeeping(field)->version++;
    int status = STARCELL_OK;
    for (int t = 0; t < field->tiling->count && status == STARCELL_OK; t++)
        if (field->slabs[t].handle)
            status = visit_slab(&field->slabs[t], access, visit, closure);
    return ranks_agree(ranks_world(), status == STARCELL_OK ? workers_status() : status);
}

struct stream {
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
        ranks_pass(ranks_world(), part, (size_t)planes * stream->plane_bytes, stream->owner, 0);
        if (ranks_self(ranks_world()) == 0 && stream->status == STARCELL_OK)
            stream->status = stream->visit(part, first + done, planes, stream->closure);
    }
    return STARCELL_OK;
}

int field_stream(const struct field *field, slab_visitor *visit, void *closure)
{
    if (in_dry_run())
        return STARCELL_OK;
    const struct tiling *tiling = field->tiling;
    struct stream stream = {visit, closure, shape_plane_bytes(field->shape), 1, 0, STARCELL_OK, NULL};
    while (stream.planes_at_once < tiling_thinnest(tiling) &&
           (size_t)stream.planes_at_once * stream.plane_bytes < STREAM_BYTES)
        stream.planes_at_once++;
    int status = STARCELL_OK;
    if (ranks_self(ranks_world()) == 0 && ranks_count(ranks_world()) > 1) {
        stream.buffer = malloc((size_t)stream.planes_at_once * stream.plane_bytes);
        if (!stream.buffer)
            status = fail(STARCELL_ERR_RESOURCES, "out of memory for %d planes", stream.planes_at_once);
    }
    status = ranks_agree(ranks_world(), status);
    for (int t = 0; t < (tiling->replicated ? 1 : tiling->count) && status == STARCELL_OK; t++) {
        stream.owner = tiling->tiles[t].owner;
        if (field->slabs[t].handle)
            status = visit_slab(&field->slabs[t], ACCESS_READ, stream_slab, &stream);
        else if (ranks_self(ranks_world()) == 0)
            status = stream_slab(NULL, tiling->tiles[t].first, tiling->tiles[t].count, &stream);
    }
    free(stream.buffer);
    TRY(status);
    return ranks_agree(ranks_world(), stream.status == STARCELL_OK ? workers_status() : stream.status);
}
