#include "runtime/task/copy.h"

#include "base/error.h"
#include "runtime/field/slab.h"
#include "runtime/task/copy_kernels.h"
#include "runtime/task/task.h"

static struct codelet copy_codelet = {.name = "copy", .cpu = copy_cpu, .hip = IF_HIP(copy_hip)};
REGISTER_CODELET(copy_codelet)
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
