#include "runtime/task/task.h"

#include "base/error.h"
#include "runtime/machine/trace.h"
#include "runtime/task/builder.h"
#include "runtime/task/halo.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_OPERANDS = 16, FEW_USES = 48 };

/* The slabs of one step. Most steps fit in `few`. */
struct use_list {
    struct slab_use few[FEW_USES], *uses;
    int count, room, operand;
    enum access access;
};

static int grow(struct use_list *list)
{
    struct slab_use *uses = malloc(2 * (size_t)list->room * sizeof *uses);
    if (!uses)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a task on %d slabs", list->room);
    for (int i = 0; i < list->count; i++)
        uses[i] = list->uses[i];
    if (list->uses != list->few)
        free(list->uses);
    list->uses = uses;
    list->room *= 2;
    return STARCELL_OK;
}

static int note_use(struct slab *slab, void *closure)
{
    struct use_list *list = closure;
    for (int i = list->count - 1; i >= 0 && list->uses[i].operand == list->operand; i--)
        if (list->uses[i].slab == slab)
            return STARCELL_OK;
    if (list->count == list->room)
        TRY(grow(list));
    list->uses[list->count++] = (struct slab_use){slab, list->operand, list->access};
    return STARCELL_OK;
}

static struct plane_range lower_images(struct tile tile, int whole_planes)
{
    const int last = tile.first + tile.count - 1, middle = whole_planes / 2;
    const int ends[] = {lower_image(tile.first, whole_planes), lower_image(last, whole_planes)};
    const int low = ends[0] < ends[1] ? ends[0] : ends[1];
    const int high = tile.first < middle && last >= middle ? middle - 1 : ends[0] + ends[1] - low;
    return (struct plane_range){low, high - low + 1};
}

static struct plane_range range_read(const struct operand *operand, const struct tiling *tiling, struct tile tile)
{
    const long planes = operand->field->shape.planes;
    if (operand->below == MIRROR_IMAGE)
        return (struct plane_range){tiling->planes - tile.first - tile.count, tile.count + operand->above};
    if (operand->below == LOWER_IMAGES || operand->below == UPPER_IMAGES) {
        const int whole = tiling->planes > planes ? tiling->planes : (int)planes;
        const struct plane_range lower = lower_images(tile, whole);
        return operand->below == LOWER_IMAGES ? lower
                                              : (struct plane_range){whole - lower.first - lower.count, lower.count};
    }
    const int first = (int)(tile.first * planes / tiling->planes) - operand->below;
    const int end = (int)(((tile.first + tile.count) * planes + tiling->planes - 1) / tiling->planes) + operand->above;
    return (struct plane_range){first, end - first};
}

/* The planes of one task, and the rank that runs it. That is their owner, unless they lie in its overlap. */
struct assignment {
    struct tile tile;
    int number, rank; /* the first is that of the tile in the tiling */
};

static bool takes_part(const struct operand *operand, struct assignment task)
{
    return operand->field && (task.rank == task.tile.owner || !operand->field->holds_sums);
}

static int list_uses(struct use_list *list, const struct operand *operands, int operand_count, struct assignment task)
{
    for (int i = 0; i < operand_count; i++) {
        const struct field *field = operands[i].field;
        list->operand = i;
        list->access = operands[i].access;
        if (!takes_part(&operands[i], task))
            continue;
        if (list->access == ACCESS_READ) {
            TRY(planes_get(field, range_read(&operands[i], operands[0].field->tiling, task.tile), note_use, list));
            continue;
        }
        struct slab *slab = &field->slabs[task.number];
        if (task.rank != task.tile.owner)
            TRY(planes_duplicate(&slab, field, task.tile, list->access));
        TRY(note_use(slab, list));
    }
    return STARCELL_OK;
}

static int submit_own(struct step_request request, const struct operand *operands, struct assignment task)
{
    struct context *context = operands[0].field->context;
    struct shape shapes[MAX_OPERANDS];
    for (int i = 0; i < request.operand_count; i++)
        shapes[i] = takes_part(&operands[i], task) ? operands[i].field->shape : (struct shape){0};
    struct use_list list;
    list.uses = list.few;
    list.count = 0;
    list.room = FEW_USES;
    int status = list_uses(&list, operands, request.operand_count, task);
    request.shapes = shapes;
    request.first = task.tile.first;
    request.count = task.tile.count;
    request.uses = list.uses;
    request.use_count = list.count;
    if (status == STARCELL_OK && !context->dry_run)
        status = context->fusing ? builder_add(context->fusing, &request) : submit_alone(context, &request);
    if (list.uses != list.few)
        free(list.uses);
    return status;
}

static int serve_foreign(const struct step_request *request, const struct operand *operands, struct assignment task)
{
    for (int i = 0; i < request->operand_count; i++) {
        const struct operand *operand = &operands[i];
        if (takes_part(operand, task) && operand->access == ACCESS_READ)
            TRY(planes_offer(operand->field, range_read(operand, operands[0].field->tiling, task.tile), task.rank));
        else if (takes_part(operand, task) && task.rank != task.tile.owner)
            TRY(planes_concede(operand->field, task.tile, operand->access, task.rank));
    }
    return STARCELL_OK;
}

static int assign(const struct step_request *request, const struct operand *operands, struct assignment task)
{
    return task.rank == ranks_self(field_ranks(operands[0].field)) ? submit_own(*request, operands, task)
                                                                   : serve_foreign(request, operands, task);
}

static int check_operands(const struct codelet *codelet, const struct operand *operands, int operand_count)
{
    if (operand_count > MAX_OPERANDS || !operands[0].field)
        return fail(STARCELL_ERR_RUNTIME, "%s has %d operands or lacks the first", codelet->name, operand_count);
    const struct tiling *tiling = operands[0].field->tiling;
    for (int i = 0; i < operand_count; i++) {
        if (operands[i].field && operands[i].field->parking.parked)
            return fail(STARCELL_ERR_RUNTIME, "operand %d of %s is parked on the host", i, codelet->name);
        if (operands[i].field && operands[i].field->context != operands[0].field->context)
            return fail(STARCELL_ERR_RUNTIME, "operand %d of %s belongs to another problem", i, codelet->name);
        const struct tiling *other = operands[i].field ? operands[i].field->tiling : tiling;
        if (operands[i].access != ACCESS_READ && (other->count != tiling->count || other->planes != tiling->planes))
            return fail(STARCELL_ERR_RUNTIME, "%s writes operand %d, which is not tiled like the first", codelet->name,
                        i);
    }
    return STARCELL_OK;
}

/* The tasks of the rank that owns tiles [first, end). Those in its overlap read furthest, so they come first. */
static int assign_share(const struct step_request *request, const struct operand *operands, int first, int end)
{
    const struct tiling *tiling = operands[0].field->tiling;
    const struct tile *tiles = tiling->tiles;
    const int rank = tiles[first].owner, low = tiles[first].first, high = tiles[end - 1].first + tiles[end - 1].count;
    const int wanted = operands[0].field->context->overlap, most = (tiling->planes - (high - low)) / 2;
    const int overlap = wanted < most ? wanted : most;
    for (int side = 0; side < 2; side++)
        for (struct plane_range range = {side ? high : low - overlap, overlap}; range.count > 0;) {
            struct assignment task = {.rank = rank};
            task.number = planes_next_piece(tiling, &range, &task.tile);
            TRY(assign(request, operands, task));
        }
    for (int t = first; t < end; t++)
        TRY(assign(request, operands, (struct assignment){tiles[t], t, rank}));
    return STARCELL_OK;
}

static int submit_tiles(const struct step_request *request, const struct operand *operands)
{
    const struct tiling *tiling = operands[0].field->tiling;
    const int self = ranks_self(field_ranks(operands[0].field));
    /* Halos leave before this rank starts on its own slabs. */
    for (int own = 0; own < 2; own++)
        for (int first = 0, end = 0; first < tiling->count; first = end) {
            while (end < tiling->count && tiling->tiles[end].owner == tiling->tiles[first].owner)
                end++;
            if ((tiling->tiles[first].owner == self) == own)
                TRY(assign_share(request, operands, first, end));
        }
    return STARCELL_OK;
}

int submit_tasks(struct codelet *codelet, const struct operand *operands, int operand_count, const void *arguments,
                 size_t argument_bytes)
{
    TRY(check_operands(codelet, operands, operand_count));
    assert(operands[0].field);
    struct context *context = operands[0].field->context;
    TRY(context_enter(context, CALL_COLLECTIVE));
    const struct step_request request = {.codelet = codelet,
                                         .operand_count = operand_count,
                                         .gate =
                                             context->gate ? &context->gate->slabs[ranks_self(context->ranks)] : NULL,
                                         .arguments = arguments,
                                         .argument_bytes = argument_bytes};
    const int status = ranks_abandon(context->ranks, submit_tiles(&request, operands));
    for (int i = 0; i < operand_count && !context->dry_run; i++)
        if (operands[i].field && operands[i].access != ACCESS_READ) {
            field_bookkeeping(operands[i].field)->version++;
            field_bookkeeping(operands[i].field)->writer = context->fusing ? context->fusing->number : 0;
        }
    if (context->trace && !context->dry_run)
        context->trace->has_tasks = true;
    return context_leave(context, status);
}

static int fuse(struct context *context, struct codelet *codelet, task_sequence *sequence, void *closure, bool loop)
{
    if (context->fusing || context->timing.on || context->dry_run)
        return sequence(closure);
    TRY(context_enter(context, CALL_COLLECTIVE));
    struct task_builder builder;
    builder_begin(&builder, context);
    context->fusing = &builder;
    const int status = sequence(closure);
    context->fusing = NULL;
    if (status != STARCELL_OK) {
        builder_discard(&builder);
        return context_leave(context, status);
    }
    if (loop && builder.last)
        builder.plan.loop_gate_buffer = builder.last->gate_buffer;
    return context_leave(context, ranks_abandon(context->ranks, builder_submit(&builder, codelet)));
}

int submit_fused(struct context *context, struct codelet *codelet, task_sequence *sequence, void *closure)
{
    return fuse(context, codelet, sequence, closure, false);
}

int submit_fused_loop(struct context *context, struct codelet *codelet, task_sequence *sequence, void *closure)
{
    return fuse(context, codelet, sequence, closure, true);
}

void tasks_set_gate(struct context *context, const struct field *gate)
{
    context->gate = gate;
}

void tasks_set_overlap(struct context *context, int planes)
{
    context->overlapping = planes != NO_OVERLAP;
    context->overlap = context->overlapping ? planes : 0;
}

void tasks_set_load_case(struct context *context, int load_case)
{
    context->load_case = load_case;
}

void tasks_set_iteration(struct context *context, int iteration)
{
    context->iteration = iteration;
}
