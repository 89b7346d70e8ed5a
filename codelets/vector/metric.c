#include "codelets/vector/metric.h"

#include "base/error.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(metric_cpu)
static struct codelet metric_codelet = {
    .name = "smoothing_metric", .cpu = metric_cpu, .hip = IF_HIP(metric_hip), .tabled = true};
REGISTER_CODELET(metric_codelet)

int submit_metric(struct field *to, const struct reduction *norm, const struct field *u, const struct field *design,
                  const struct metric *metric)
{
    const struct operand operands[METRIC_OPERANDS] = {
        [METRIC_DESIGN] = {design, ACCESS_READ, metric->reach[0], metric->reach[0]},
        [METRIC_U] = {u, ACCESS_READ, metric->reach[0], metric->reach[0]},
        [METRIC_TO] = {.field = to, .access = ACCESS_WRITE},
        [METRIC_PARTIAL] = {.field = norm ? norm->partial : NULL, .access = ACCESS_WRITE},
    };
    TRY(submit_tasks(&metric_codelet, operands, METRIC_OPERANDS, metric, sizeof *metric));
    return norm ? submit_reduction(norm) : STARCELL_OK;
}
