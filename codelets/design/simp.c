#include "codelets/design/simp.h"

#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(simp_cpu)
ISA_DISPATCH(simp_direction_cpu)

static struct codelet simp_codelet = {.name = "simp", .cpu = simp_cpu, .hip = IF_HIP(simp_hip)};
REGISTER_CODELET(simp_codelet)
static struct codelet direction_codelet = {
    .name = "simp_direction", .cpu = simp_direction_cpu, .hip = IF_HIP(simp_direction_hip)};
REGISTER_CODELET(direction_codelet)

int submit_simp(struct simp_fields out, const struct field *density, struct simp_law law, const struct reduction *sums)
{
    const struct operand operands[] = {[SIMP_SCALE] = {out.scale, ACCESS_WRITE, 0, 0},
                                       [SIMP_SLOPE] = {out.slope, ACCESS_WRITE, 0, 0},
                                       [SIMP_CURVATURE] = {out.curvature, ACCESS_WRITE, 0, 0},
                                       [SIMP_DENSITY] = {density, ACCESS_READ, 0, 0},
                                       [SIMP_SUMS] = {sums->partial, ACCESS_WRITE, 0, 0}};
    return submit_tasks(&simp_codelet, operands, COUNT_OF(operands), &law, sizeof law);
}

int submit_simp_direction(struct field *change, const struct field *slope, const struct field *direction,
                          const struct reduction *sums)
{
    const struct operand operands[] = {[SIMP_DIRECTION_CHANGE] = {change, ACCESS_WRITE, 0, 0},
                                       [SIMP_DIRECTION_SLOPE] = {slope, ACCESS_READ, 0, 0},
                                       [SIMP_DIRECTION_IN] = {direction, ACCESS_READ, 0, 0},
                                       [SIMP_DIRECTION_SUMS] = {sums->partial, ACCESS_WRITE, 0, 0}};
    return submit_tasks(&direction_codelet, operands, COUNT_OF(operands), NULL, 0);
}
