#include "runtime/task/reduction.h"

#include "base/error.h"
#include "runtime/field/slab.h"
#include "runtime/task/copy.h"
#include "runtime/task/reduction_kernels.h"
#include "runtime/task/task.h"

static void reduction_cpu(const struct kernel_call *call)
{
    const struct reduction_arguments *layout = call->arguments;
    const struct planes *partial = &call->operands[REDUCTION_PARTIAL];
    for (int s = 0; s < partial->segment_count; s++)
        for (int k = 0; k < layout->width; k++)
            combine_planes(own_planes(call, REDUCTION_TOTAL), partial->segments[s], *layout, k);
}

static struct codelet reduction_codelet = {
    .name = "sum_planes", .cpu = reduction_cpu, .hip = IF_HIP(reduction_hip), .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(reduction_codelet)

int reduction_create(struct reduction *reduction, const struct field *model, int width, int maxima)
{
    *reduction = (struct reduction){.width = width, .maxima = maxima};
    const struct tiling *tiling = field_tiling(model);
    const enum residence residence = field_residence(model) == ON_DEVICE ? ON_DEVICE : ON_HOST;
    const struct shape shape = {tiling->planes, 1, 1, width, PRECISION_DOUBLE, 0, 0};
    int status = field_create(&reduction->partial, field_context(model), tiling, shape, residence);
    if (status == STARCELL_OK && ranks_count(field_ranks(model)) > 1 && tiling->count > ranks_count(field_ranks(model)))
        status = field_create_tiled(&reduction->by_rank, field_context(model),
                                    tiling_split(field_ranks(model), tiling->planes, 1), shape, residence);
    if (status == STARCELL_OK)
        status =
            field_create_record(&reduction->total, field_context(model), (size_t)width * sizeof(double), residence);
    if (status == STARCELL_OK)
        reduction->partial->holds_sums = true;
    else
        reduction_destroy(reduction);
    return status;
}

void reduction_destroy(struct reduction *reduction)
{
    field_destroy(reduction->total);
    field_destroy(reduction->by_rank);
    field_destroy(reduction->partial);
    *reduction = (struct reduction){0};
}

int submit_reduction(const struct reduction *reduction)
{
    if (reduction->by_rank)
        TRY(submit_copy(reduction->by_rank, reduction->partial));
    const struct reduction_arguments layout = {reduction->width, reduction->width - reduction->maxima};
    const struct operand operands[] = {
        [REDUCTION_TOTAL] = {reduction->total, ACCESS_WRITE, 0, 0},
        [REDUCTION_PARTIAL] = {reduction->by_rank ? reduction->by_rank : reduction->partial, ACCESS_READ, 0, 0}};
    return submit_tasks(&reduction_codelet, operands, COUNT_OF(operands), &layout, sizeof layout);
}

int reduction_read(const struct reduction *reduction, double *totals)
{
    return field_read_record(reduction->total, totals, (size_t)reduction->width * sizeof(double));
}
