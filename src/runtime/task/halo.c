#include "runtime/task/halo.h"

#include "base/error.h"
#include "runtime/field/memory.h"
#include "runtime/machine/startup.h"
#include "runtime/task/builder.h"
#include "runtime/task/copy_kernels.h"

#include <math.h>
#include <starpu_mpi.h>

/* Both ranks of a pair meet a context's messages in the same order, so a running count is a tag. */
struct peer {
    starpu_mpi_tag_t sent, received;
};

/* Tags start far above those of a calling program. Each context has a range of them. */
enum { FIRST_TAG_BIT = 62, COUNT_BITS = 40 };

int messages_start(struct context *context)
{
    static long next_range;
    const int count = ranks_count(context->ranks);
    if (count == 1)
        return STARCELL_OK;
    const long range = ranks_maximum(context->ranks, next_range);
    next_range = (range + 1) % (1L << (FIRST_TAG_BIT - COUNT_BITS));
    const starpu_mpi_tag_t first = (starpu_mpi_tag_t)1 << FIRST_TAG_BIT | (starpu_mpi_tag_t)range << COUNT_BITS;
    context->peers = calloc((size_t)count, sizeof *context->peers);
    if (!context->peers)
        return fail(STARCELL_ERR_RESOURCES, "out of memory for the message counts of %d ranks", count);
    for (int rank = 0; rank < count; rank++)
        context->peers[rank] = (struct peer){first, first};
    return STARCELL_OK;
}

static int post_message(const struct slab *slab, int rank, bool sends)
{
    struct context *context = slab->field->context;
    struct peer *peer = &context->peers[rank];
    /* StarPU-MPI leaves receives posted on a second communicator, so we join the caller's. */
    MPI_Comm communicator = startup_shares_exchanges() ? MPI_COMM_WORLD : ranks_task_communicator();
    context_begin_work(context);
    const int code =
        sends
            ? starpu_mpi_isend_detached(slab->handle, rank, peer->sent++, communicator, context_end_work, context)
            : starpu_mpi_irecv_detached(slab->handle, rank, peer->received++, communicator, context_end_work, context);
    if (code == 0)
        return STARCELL_OK;
    context_end_work(context);
    return fail(STARCELL_ERR_RUNTIME, "cannot %s rank %d", sends ? "send to" : "receive from", rank);
}

static struct codelet pack_codelet = {
    .name = "pack", .cpu = copy_cpu, .hip = IF_HIP(copy_hip), .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(pack_codelet)

/* Copies the planes of `to` out of `from`, in a task of its own that no gate skips. */
static int submit_pack(struct slab *to, struct slab *from)
{
    const struct shape shapes[] = {to->field->shape, to->field->shape};
    const struct slab_use uses[] = {{to, COPY_TO, ACCESS_WRITE}, {from, COPY_FROM, ACCESS_READ}};
    const struct step_request request = {&pack_codelet, to->first, to->count, shapes, 2, uses, 2, NULL, NULL, 0};
    return submit_alone(to->field->context, &request);
}

static void count_dry_halo(struct field *field, double bytes)
{
    const double excess = fmax(0, bytes - field->spare_halo_bytes);
    field->spare_halo_bytes -= bytes - excess;
    field->dry_bytes += excess;
    memory_count(field->context, field->residence, excess);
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
    if (!needs_copy || halo->copy.field)
        return STARCELL_OK;
    /* Only this rank would know of the failure. */
    if (slab_create(&halo->copy, field, piece, NULL) != STARCELL_OK)
        return STARCELL_ERR_RUNTIME;
    if (field->dry)
        count_dry_halo(field_bookkeeping(field), (double)halo->copy.bytes);
    return STARCELL_OK;
}

/* Under an overlap, current planes also serve for any part of them. Both ranks of a pair find the same ones. */
static struct halo *covering_halo(const struct field *field, struct tile piece, int peer)
{
    for (struct halo *halo = field->halos; halo && field->context->overlapping; halo = halo->next)
        if (halo->peer == peer && halo->version == field->version && halo->first <= piece.first &&
            halo->first + halo->count >= piece.first + piece.count)
            return halo;
    return NULL;
}

static int receive_piece(struct slab **slab, const struct field *field, struct tile piece)
{
    struct halo *halo = NULL;
    TRY(find_halo(&halo, field, piece, piece.owner, true));
    *slab = &halo->copy;
    if (field->dry || halo->version == field->version)
        return STARCELL_OK;
    halo->version = field->version;
    return post_message(&halo->copy, piece.owner, false);
}

static int send_piece(const struct field *field, struct slab *slab, struct tile piece, int reader)
{
    struct halo *halo = NULL;
    const bool whole = piece.count == slab->count;
    TRY(find_halo(&halo, field, piece, reader, !whole));
    if (field->dry || halo->version == field->version)
        return STARCELL_OK;
    if (field->context->fusing && field->writer == field->context->fusing->number)
        return fail(STARCELL_ERR_RUNTIME, "rank %d would read planes that a fused task has yet to write", reader);
    halo->version = field->version;
    if (!whole) {
        TRY(submit_pack(&halo->copy, slab));
        slab = &halo->copy;
    }
    field->context->messages++;
    field->context->message_bytes += (double)slab->bytes;
    return post_message(slab, reader, true);
}

/* A dry run leaves the fields that exist beside it as they are. */
static bool is_left_alone(const struct field *field)
{
    return field->context->dry_run && !field->dry;
}

int planes_next_piece(const struct tiling *tiling, struct plane_range *range, struct tile *piece)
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
    if (is_left_alone(field))
        return STARCELL_OK;
    if (field->tiling->replicated)
        return receive(&field->slabs[ranks_self(field_ranks(field))], closure);
    while (range.count > 0) {
        struct tile piece;
        struct slab *slab = &field->slabs[planes_next_piece(field->tiling, &range, &piece)];
        struct halo *covering = covering_halo(field, piece, piece.owner);
        if (covering)
            slab = &covering->copy;
        else if (piece.owner != ranks_self(field_ranks(field)))
            TRY(receive_piece(&slab, field, piece));
        TRY(receive(slab, closure));
    }
    return STARCELL_OK;
}

int planes_offer(const struct field *field, struct plane_range range, int reader)
{
    while (!is_left_alone(field) && !field->tiling->replicated && range.count > 0) {
        struct tile piece;
        struct slab *slab = &field->slabs[planes_next_piece(field->tiling, &range, &piece)];
        if (piece.owner == ranks_self(field_ranks(field)) && !covering_halo(field, piece, reader))
            TRY(send_piece(field, slab, piece, reader));
    }
    return STARCELL_OK;
}

int planes_duplicate(struct slab **copy, const struct field *field, struct tile piece, enum access access)
{
    struct halo *halo = NULL;
    if (access == ACCESS_UPDATE)
        TRY(receive_piece(copy, field, piece));
    TRY(find_halo(&halo, field, piece, piece.owner, true));
    halo->version = field->version + 1;
    *copy = &halo->copy;
    return STARCELL_OK;
}

int planes_concede(const struct field *field, struct tile piece, enum access access, int writer)
{
    struct halo *halo = NULL;
    if (piece.owner != ranks_self(field_ranks(field)))
        return STARCELL_OK;
    if (access == ACCESS_UPDATE)
        TRY(send_piece(field, &field->slabs[tiling_find(field->tiling, piece.first)], piece, writer));
    TRY(find_halo(&halo, field, piece, writer, false));
    halo->version = field->version + 1;
    return STARCELL_OK;
}
