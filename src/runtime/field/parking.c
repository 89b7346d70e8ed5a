#include "runtime/field/parking.h"

#include "base/aligned.h"
#include "base/error.h"
#include "runtime/field/handle.h"
#include "runtime/field/memory.h"
#include "runtime/field/slab.h"

static int reserve_host_memory(struct field *field)
{
    struct parking *parking = &field->parking;
    size_t bytes = 0;
    for (int t = 0; t < field->tiling->count; t++)
        bytes += field->slabs[t].bytes;
    if (parking->bytes == bytes)
        return STARCELL_OK;
    if (!field->dry && !(parking->values = allocate_aligned(bytes)))
        return fail(STARCELL_ERR_RESOURCES, "cannot allocate %zu bytes of host memory to make room on the GPU", bytes);
    parking->bytes = bytes;
    memory_count(field->context, ON_HOST, (double)bytes);
    return STARCELL_OK;
}

static bool has_values(const struct field *field)
{
    return field->version > FIRST_VERSION;
}

static int leave_device(struct field *field)
{
    char *values = field->parking.values;
    for (int t = 0; t < field->tiling->count && has_values(field); t++)
        if (field->slabs[t].handle) {
            TRY(slab_copy_out(&field->slabs[t], values));
            values += field->slabs[t].bytes;
        }
    for (int t = 0; t < field->tiling->count; t++)
        slab_destroy(&field->slabs[t]);
    return STARCELL_OK;
}

static int return_to_device(struct field *field)
{
    const char *values = field->parking.values;
    TRY(slabs_create(field, NULL));
    for (int t = 0; t < field->tiling->count && has_values(field); t++)
        if (field->slabs[t].handle) {
            TRY(slab_copy_in(&field->slabs[t], values));
            values += field->slabs[t].bytes;
        }
    return STARCELL_OK;
}

static void count_traffic(const struct field *field, bool parks)
{
    struct context *context = field->context;
    const unsigned gpu = (unsigned)context->gpu_node, host = STARPU_MAIN_RAM;
    if (context_has_gpu(context) && has_values(field))
        count_transfer(&context->activity, parks ? gpu : host, parks ? host : gpu, (double)field->parking.bytes);
}

static int move_values(struct field *field, bool parks)
{
    if (parks) {
        TRY(context_wait(field->context));
        TRY(reserve_host_memory(field));
    }
    if (field->dry) {
        const double change = (parks ? -1 : 1) * (double)field->parking.bytes;
        field->dry_bytes += change;
        memory_count(field->context, field->residence, change);
    } else {
        TRY(parks ? leave_device(field) : return_to_device(field));
    }
    count_traffic(field, parks);
    field->parking.parked = parks;
    return STARCELL_OK;
}

static int move(struct field *field, bool parks)
{
    struct context *context = field->context;
    if (field->parking.parked == parks)
        return STARCELL_OK;
    TRY(context_enter(context, CALL_COLLECTIVE));
    const int status = move_values(field, parks);
    return context_leave(context, field->dry ? status : ranks_agree(context->ranks, status));
}

int field_park(struct field *field)
{
    return move(field, true);
}

int field_unpark(struct field *field)
{
    return move(field, false);
}

int fields_make_resident(struct field *const fields[], int count, unsigned wanted, int room)
{
    for (int f = 0; f < count; f++)
        room -= (wanted >> f & 1U) || !fields[f]->parking.parked;
    for (int f = 0; f < count && room < 0; f++)
        if (!(wanted >> f & 1U) && !fields[f]->parking.parked) {
            TRY(field_park(fields[f]));
            room++;
        }
    for (int f = 0; f < count; f++)
        if (wanted >> f & 1U)
            TRY(field_unpark(fields[f]));
    return STARCELL_OK;
}

double device_room_in_use(const struct context *context)
{
    return context_has_gpu(context) ? context->usage.device_bytes : context->usage.host_bytes;
}

void device_room_book(struct context *context, double bytes)
{
    memory_count(context, ON_DEVICE, bytes);
}
