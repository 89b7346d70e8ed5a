#include "runtime/task/range.h"

#include "base/error.h"
#include "runtime/task/range_kernels.h"
#include "runtime/task/reduction.h"
#include "runtime/task/task.h"

static void count_out_of_range_cpu(const struct kernel_call *call)
{
    const struct planes *planes = &call->operands[RANGE_VALUES];
    const bool single = planes->shape.precision == PRECISION_SINGLE;
    for (int x = call->first; x < call->first + call->count; x++) {
        const void *values = plane_at(planes, x);
        double outside = 0;
        for (size_t i = 0; i < shape_plane_values(planes->shape); i++)
            outside += is_out_of_range(single ? ((const float *)values)[i] : ((const double *)values)[i]);
        *(double *)plane_at(&call->operands[RANGE_SUMS], x) = outside;
    }
}

static struct codelet range_codelet = {
    .name = "count_out_of_range", .cpu = count_out_of_range_cpu, .hip = IF_HIP(count_out_of_range_hip)};
REGISTER_CODELET(range_codelet)

static int count_out_of_range(const struct reduction *sums, const struct field *field, double *count)
{
    const struct operand operands[] = {
        [RANGE_SUMS] = {sums->partial, ACCESS_WRITE, 0, 0}, [RANGE_VALUES] = {field, ACCESS_READ, 0, 0}};
    TRY(submit_tasks(&range_codelet, operands, COUNT_OF(operands), NULL, 0));
    TRY(submit_reduction(sums));
    return reduction_read(sums, count);
}

int field_count_out_of_range(const struct field *field, double *count)
{
    struct reduction sums;
    TRY(reduction_create(&sums, field, 1, 0));
    const int status = count_out_of_range(&sums, field, count);
    reduction_destroy(&sums);
    return status;
}
