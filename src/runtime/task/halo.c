#include "runtime/task/halo.h"

#include "base/error.h"
#include "runtime/machine/communicator.h"
#include "runtime/task/batch.h"

#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>

/* Planes that travel between this rank and `peer`, in either direction. */
struct halo {
    int peer, first, count;
    unsigned long version; /* of the field when they last travelled */
    struct slab copy;      /* unused where a whole slab is sent */
    struct halo *next;
};

/* Both ranks of a pair meet their messages in the same order, so a running count is a tag. */
static struct {
    MPI_Comm communicator;
    starpu_mpi_tag_t *sent_to, *received_from;
    double count, bytes;
} messages;

int messages_start(bool shared)
{
    messages.sent_to = calloc(2 * (size_t)ranks_count(ranks_world()), sizeof *messages.sent_to);
    if (!messages.sent_to)
        return fail(STARCELL_ERR_RESOURCES, "out of memory for the message counts of %d ranks",
                    ranks_count(ranks_world()));
    messages.received_from = messages.sent_to + ranks_count(ranks_world());
    /* StarPU-MPI leaves receives posted on a second communicator, so we join the caller's, with tags far above its own.
     */
    messages.communicator = shared ? MPI_COMM_WORLD : ranks_task_communicator();
    for (int i = 0; shared && i < 2 * ranks_count(ranks_world()); i++)
        messages.sent_to[i] = (starpu_mpi_tag_t)1 << 62;
    return STARCELL_OK;
}

void messages_stop(void)
{
    free(messages.sent_to);
    memset(&messages, 0, sizeof messages);
}

void messages_count(double *count, double *bytes)
{
    *count = messages.count;
    *bytes = messages.bytes;
}

void halos_destroy(struct halo *halos)
{
    while (halos) {
        struct halo *next = halos->next;
        slab_destroy(&halos->copy);
        free(halos);
        halos = next;
    }
}

static int find_halo(struct halo **found, const struct field *field, struct tile piece, int peer, bool needs_copy)
{
    struct halo *halo = field->halos;
    while (halo && (halo->peer != peer || halo->first != piece.first || halo->count != piece.count))
        halo = halo->next;
    if (!halo) {
        halo = malloc(sizeof *halo);
        if (!halo)
            return fail(STARCELL_ERR_RUNTIME, "out of memory for a halo");
        *halo = (struct halo){.peer = peer, .first = piece.first, .count = piece.count, .next = field->halos};
        field_bookkeeping(field)->halos = halo;
    }
    *found = halo;
    /* Only this rank would know of the failure. */
    if (needs_copy && !halo->copy.handle &&
        slab_create(&halo->copy, field->shape, piece.first, piece.count, field->residence) != STARCELL_OK)
        return STARCELL_ERR_RUNTIME;
    return STARCELL_OK;
}

static int receive_piece(struct slab **slab, const struct field *field, struct tile piece)
{
    struct halo *halo = NULL;
    TRY(find_halo(&halo, field, piece, piece.owner, true));
    *slab = &halo->copy;
    if (halo->version == field->version)
        return STARCELL_OK;
    halo->version = field->version;
    const int code = starpu_mpi_irecv_detached(halo->copy.handle, piece.owner, messages.received_from[piece.owner]++,
                                               messages.communicator, NULL, NULL);
    return code == 0 ? STARCELL_OK : fail(STARCELL_ERR_RUNTIME, "cannot receive from rank %d", piece.owner);
}

static int send_piece(const struct field *field, struct slab *slab, struct tile piece, int reader)
{
    struct halo *halo = NULL;
    const bool whole = piece.count == slab->count;
    TRY(find_halo(&halo, field, piece, reader, !whole));
    if (halo->version == field->version)
        return STARCELL_OK;
    halo->version = field->version;
    if (!whole) {
        TRY(submit_pack(&halo->copy, slab, field->shape));
        slab = &halo->copy;
    }
    messages.count++;
    messages.bytes += (double)slab->bytes;
    const int code =
        starpu_mpi_isend_detached(slab->handle, reader, messages.sent_to[reader]++, messages.communicator, NULL, NULL);
    return code == 0 ? STARCELL_OK : fail(STARCELL_ERR_RUNTIME, "cannot send to rank %d", reader);
}

/* Takes the leading planes that lie in one tile off the range, and returns that tile's number. */
static int next_piece(const struct tiling *tiling, struct plane_range *range, struct tile *piece)
{
    if (range->count >= tiling->planes)
        *range = (struct plane_range){0, tiling->planes};
    const int first = wrap_index(range->first, tiling->planes), t = tiling_find(tiling, first);
    const int in_tile = tiling->tiles[t].first + tiling->tiles[t].count - first;
    *piece = (struct tile){first, in_tile < range->count ? in_tile : range->count, tiling->tiles[t].owner};
    range->first += piece->count;
    range->count -= piece->count;
    return t;
}

int planes_get(const struct field *field, struct plane_range range, slab_receiver *receive, void *closure)
{
    if (field->tiling->replicated)
        return receive(&field->slabs[ranks_self(ranks_world())], closure);
    while (range.count > 0) {
        struct tile piece;
        struct slab *slab = &field->slabs[next_piece(field->tiling, &range, &piece)];
        if (piece.owner != ranks_self(ranks_world()))
            TRY(receive_piece(&slab, field, piece));
        TRY(receive(slab, closure));
    }
    return STARCELL_OK;
}

int planes_offer(const struct field *field, struct plane_range range, int reader)
{
    while (!field->tiling->replicated && range.count > 0) {
        struct tile piece;
        struct slab *slab = &field->slabs[next_piece(field->tiling, &range, &piece)];
        if (piece.owner == ranks_self(ranks_world()))
            TRY(send_piece(field, slab, piece, reader));
    }
    return STARCELL_OK;
}
