#include "codelets/design/phase_map.h"

#include "runtime/task/points.h"
#include "runtime/task/task.h"

#include <string.h>

static void phase_count_cpu(const struct kernel_call *call)
{
    const int points = plane_points(call->operands[PHASE_MAP_CODES].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        const double *codes = plane_at(&call->operands[PHASE_MAP_CODES], x);
        double *counts = plane_at(&call->operands[PHASE_MAP_OUT], x);
        memset(counts, 0, shape_plane_bytes(call->operands[PHASE_MAP_OUT].shape));
        for (int i = 0; i < points; i++)
            if (coded_phase(codes[i]) != NO_PHASE)
                counts[coded_phase(codes[i])]++;
    }
}

static void phase_lookup_cpu(const struct kernel_call *call)
{
    const struct phase_values *values = call->arguments;
    const struct shape shape = call->operands[PHASE_MAP_OUT].shape;
    const size_t points = (size_t)plane_points(shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        const double *codes = plane_at(&call->operands[PHASE_MAP_CODES], x);
        void *out = plane_at(&call->operands[PHASE_MAP_OUT], x);
        for (size_t component = 0; component < (size_t)shape.components; component++)
            for (size_t i = 0; i < points; i++)
                set_stored_value(out, shape.precision, component * points + i,
                                 coded_value(&values[component], codes[i]));
    }
}

static struct codelet count_codelet = {.name = "phase_count", .cpu = phase_count_cpu, .hip = IF_HIP(phase_count_hip)};
REGISTER_CODELET(count_codelet)
static struct codelet lookup_codelet = {
    .name = "phase_lookup", .cpu = phase_lookup_cpu, .hip = IF_HIP(phase_lookup_hip)};
REGISTER_CODELET(lookup_codelet)

int submit_phase_count(const struct reduction *counts, const struct field *codes)
{
    const struct operand operands[] = {
        [PHASE_MAP_OUT] = {counts->partial, ACCESS_WRITE, 0, 0}, [PHASE_MAP_CODES] = {codes, ACCESS_READ, 0, 0}};
    return submit_tasks(&count_codelet, operands, COUNT_OF(operands), NULL, 0);
}

int submit_phase_lookup(struct field *out, const struct field *codes, const struct phase_values *values)
{
    const struct operand operands[] = {
        [PHASE_MAP_OUT] = {out, ACCESS_WRITE, 0, 0}, [PHASE_MAP_CODES] = {codes, ACCESS_READ, 0, 0}};
    return submit_tasks(&lookup_codelet, operands, COUNT_OF(operands), values,
                        (size_t)field_shape(out).components * sizeof *values);
}
