#include "codelets/operator/simp.h"

#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(simp_cpu)
ISA_DISPATCH(chain_cpu)

static struct codelet simp_codelet = {.name = "simp", .cpu = simp_cpu, .hip = IF_HIP(simp_hip)};
REGISTER_CODELET(simp_codelet)
static struct codelet direction_codelet = {.name = "simp_direction", .cpu = chain_cpu, .hip = IF_HIP(chain_hip)};
REGISTER_CODELET(direction_codelet)
static struct codelet derivative_codelet = {.name = "simp_derivative", .cpu = chain_cpu, .hip = IF_HIP(chain_hip)};
REGISTER_CODELET(derivative_codelet)

int submit_simp(struct simp_fields out, const struct field *density, struct simp_law law, const struct reduction *sums)
{
    const struct operand operands[] = {[SIMP_SCALE] = {out.scale, ACCESS_WRITE, 0, 0},
                                       [SIMP_SLOPE] = {out.slope, ACCESS_WRITE, 0, 0},
                                       [SIMP_CURVATURE] = {out.curvature, ACCESS_WRITE, 0, 0},
                                       [SIMP_DENSITY] = {density, ACCESS_READ, 0, 0},
                                       [SIMP_SUMS] = {sums->partial, ACCESS_WRITE, 0, 0}};
    return submit_tasks(&simp_codelet, operands, COUNT_OF(operands), &law, sizeof law);
}

static int submit_chain(struct codelet *codelet, struct field *out, const struct field *slope,
                        const struct field *factor, const struct reduction *sums, bool accumulate)
{
    const struct operand operands[] = {[CHAIN_OUT] = {out, accumulate ? ACCESS_UPDATE : ACCESS_WRITE, 0, 0},
                                       [CHAIN_SLOPE] = {slope, ACCESS_READ, 0, 0},
                                       [CHAIN_FACTOR] = {factor, ACCESS_READ, 0, 0},
                                       [CHAIN_SUMS] = {sums ? sums->partial : NULL, ACCESS_WRITE, 0, 0}};
    return submit_tasks(codelet, operands, COUNT_OF(operands), &accumulate, sizeof accumulate);
}

int submit_simp_direction(struct field *change, const struct field *slope, const struct field *direction,
                          const struct reduction *sums)
{
    return submit_chain(&direction_codelet, change, slope, direction, sums, false);
}

int submit_simp_derivative(struct field *accumulator, const struct field *slope, const struct field *sensitivity,
                           bool first)
{
    return submit_chain(&derivative_codelet, accumulator, slope, sensitivity, NULL, !first);
}
