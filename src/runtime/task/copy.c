#include "runtime/task/copy.h"

#include "base/error.h"
#include "runtime/task/batch.h"
#include "runtime/task/copy_kernels.h"
#include "runtime/task/task.h"

#include <string.h>

static void copy_values(struct overlap overlap, enum precision to, enum precision from)
{
    if (to == from)
        memcpy(overlap.to, overlap.from, overlap.bytes);
    else if (to == PRECISION_SINGLE)
        for (size_t i = 0; i < overlap.values; i++)
            ((float *)overlap.to)[i] = (float)((const double *)overlap.from)[i];
    else
        for (size_t i = 0; i < overlap.values; i++)
            ((double *)overlap.to)[i] = ((const float *)overlap.from)[i];
}

static void copy_cpu(const struct kernel_call *call)
{
    for (int s = 0; s < call->operands[COPY_FROM].segment_count; s++)
        copy_values(copy_overlap(call, s), call->operands[COPY_TO].shape.precision,
                    call->operands[COPY_FROM].shape.precision);
}

static void zero_cpu(const struct kernel_call *call)
{
    memset(own_planes(call, 0), 0, (size_t)call->count * shape_plane_bytes(call->operands[0].shape));
}

static struct codelet copy_codelet = {.name = "copy", .cpu = copy_cpu, .hip = IF_HIP(copy_hip)};
REGISTER_CODELET(copy_codelet)
static struct codelet pack_codelet = {
    .name = "pack", .cpu = copy_cpu, .hip = IF_HIP(copy_hip), .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(pack_codelet)
static struct codelet zero_codelet = {.name = "zero", .cpu = zero_cpu, .hip = IF_HIP(zero_hip)};
REGISTER_CODELET(zero_codelet)

int submit_copy(struct field *to, const struct field *from)
{
    if (to->shape.planes != from->shape.planes || shape_plane_values(to->shape) != shape_plane_values(from->shape))
        return fail(STARCELL_ERR_ARGUMENT, "cannot copy %d planes of %zu values into %d of %zu", from->shape.planes,
                    shape_plane_values(from->shape), to->shape.planes, shape_plane_values(to->shape));
    const struct operand operands[] = {[COPY_TO] = {to, ACCESS_WRITE, 0, 0}, [COPY_FROM] = {from, ACCESS_READ, 0, 0}};
    return submit_tasks(&copy_codelet, operands, COUNT_OF(operands), NULL, 0);
}

int submit_zero(struct field *field)
{
    return submit_tasks(&zero_codelet, &(struct operand){field, ACCESS_WRITE, 0, 0}, 1, NULL, 0);
}

int submit_pack(struct slab *to, struct slab *from, struct shape shape)
{
    const struct shape shapes[] = {shape, shape};
    const struct slab_use uses[] = {{to, COPY_TO, ACCESS_WRITE}, {from, COPY_FROM, ACCESS_READ}};
    return submit_alone(&(struct step_request){&pack_codelet, to->first, to->count, shapes, 2, uses, 2, NULL, NULL, 0});
}
