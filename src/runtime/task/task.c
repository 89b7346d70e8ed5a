#include "runtime/task/task.h"

#include "base/error.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/batch.h"
#include "runtime/task/halo.h"
#include "runtime/task/worker.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_OPERANDS = 16, FEW_USES = 48 };

static struct batch *fusing;
static const struct field *current_gate;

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

static struct plane_range range_read(const struct operand *operand, const struct tiling *tiling, int t)
{
    const long planes = operand->field->shape.planes;
    const struct tile tile = tiling->tiles[t];
    if (operand->below == MIRROR_IMAGE)
        return (struct plane_range){tiling->planes - tile.first - tile.count, tile.count + operand->above};
    const int first = (int)(tile.first * planes / tiling->planes) - operand->below;
    const int end = (int)(((tile.first + tile.count) * planes + tiling->planes - 1) / tiling->planes) + operand->above;
    return (struct plane_range){first, end - first};
}

static int list_uses(struct use_list *list, const struct operand *operands, int operand_count, int t)
{
    for (int i = 0; i < operand_count; i++) {
        const struct field *field = operands[i].field;
        list->operand = i;
        list->access = operands[i].access;
        if (field && list->access == ACCESS_READ)
            TRY(planes_get(field, range_read(&operands[i], operands[0].field->tiling, t), note_use, list));
        else if (field)
            TRY(note_use(&field->slabs[t], list));
    }
    return STARCELL_OK;
}

static int submit_tile(struct step_request request, const struct operand *operands, int t)
{
    struct use_list list;
    list.uses = list.few;
    list.count = 0;
    list.room = FEW_USES;
    int status = list_uses(&list, operands, request.operand_count, t);
    request.first = operands[0].field->tiling->tiles[t].first;
    request.count = operands[0].field->tiling->tiles[t].count;
    request.uses = list.uses;
    request.use_count = list.count;
    if (status == STARCELL_OK)
        status = fusing ? batch_add(fusing, &request) : submit_alone(&request);
    if (list.uses != list.few)
        free(list.uses);
    return status;
}

static int check_operands(const struct codelet *codelet, const struct operand *operands, int operand_count)
{
    if (operand_count > MAX_OPERANDS || !operands[0].field)
        return fail(STARCELL_ERR_RUNTIME, "%s has %d operands or lacks the first", codelet->name, operand_count);
    const struct tiling *tiling = operands[0].field->tiling;
    for (int i = 1; i < operand_count; i++) {
        const struct tiling *other = operands[i].field ? operands[i].field->tiling : tiling;
        if (operands[i].access != ACCESS_READ && (other->count != tiling->count || other->planes != tiling->planes))
            return fail(STARCELL_ERR_RUNTIME, "%s writes operand %d, which is not tiled like the first", codelet->name,
                        i);
    }
    return STARCELL_OK;
}

static int offer_planes(const struct operand *operands, int operand_count)
{
    const struct tiling *tiling = operands[0].field->tiling;
    for (int t = 0; t < tiling->count; t++)
        for (int i = 0; i < operand_count && tiling->tiles[t].owner != ranks_self(ranks_world()); i++)
            if (operands[i].field && operands[i].access == ACCESS_READ)
                TRY(planes_offer(operands[i].field, range_read(&operands[i], tiling, t), tiling->tiles[t].owner));
    return STARCELL_OK;
}

int submit_tasks(struct codelet *codelet, const struct operand *operands, int operand_count, const void *arguments,
                 size_t argument_bytes)
{
    /* This rank is out of step with the others, and would take their next messages for those that it asks for. */
    if (ranks_abandoned())
        return STARCELL_ERR_RUNTIME;
    if (in_dry_run())
        return STARCELL_OK;
    TRY(check_operands(codelet, operands, operand_count));
    assert(operands[0].field);
    struct shape shapes[MAX_OPERANDS];
    for (int i = 0; i < operand_count; i++)
        shapes[i] = operands[i].field ? operands[i].field->shape : (struct shape){0};
    const struct step_request request = {.codelet = codelet,
                                         .shapes = shapes,
                                         .operand_count = operand_count,
                                         .gate = current_gate ? &current_gate->slabs[ranks_self(ranks_world())] : NULL,
                                         .arguments = arguments,
                                         .argument_bytes = argument_bytes};
    /* Halos leave before this rank starts on its own slabs. */
    TRY(ranks_abandon(offer_planes(operands, operand_count)));
    const struct tiling *tiling = operands[0].field->tiling;
    for (int t = 0; t < tiling->count; t++)
        if (tiling->tiles[t].owner == ranks_self(ranks_world()))
            TRY(ranks_abandon(submit_tile(request, operands, t)));
    for (int i = 0; i < operand_count; i++)
        if (operands[i].field && operands[i].access != ACCESS_READ)
            field_bookkeeping(operands[i].field)->version++;
    return STARCELL_OK;
}

static int fuse(struct codelet *codelet, task_sequence *sequence, void *closure, bool loop)
{
    if (fusing || workers_are_timed())
        return sequence(closure);
    struct batch batch;
    batch_begin(&batch);
    fusing = &batch;
    const int status = sequence(closure);
    fusing = NULL;
    if (status != STARCELL_OK) {
        batch_discard(&batch);
        return status;
    }
    if (loop && batch.last)
        batch.plan.loop_gate_buffer = batch.last->gate_buffer;
    return ranks_abandon(batch_submit(&batch, codelet));
}

int submit_fused(struct context *context, struct codelet *codelet, task_sequence *sequence, void *closure)
{
    (void)context;
    return fuse(codelet, sequence, closure, false);
}

int submit_fused_loop(struct context *context, struct codelet *codelet, task_sequence *sequence, void *closure)
{
    (void)context;
    return fuse(codelet, sequence, closure, true);
}

void tasks_set_gate(struct context *context, const struct field *gate)
{
    (void)context;
    current_gate = gate;
}
