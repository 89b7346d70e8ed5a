#include "codelets/design/nudge.h"

#include "runtime/task/task.h"

#include <math.h>

enum { TRIAL, FROM, ORIGIN, GRADIENT, OPERANDS };

static double clamp(double value, double low, double high)
{
    return value < low ? low : (value > high ? high : value);
}

static void nudge_cpu(const struct kernel_call *call)
{
    const struct nudge nudge = *(const struct nudge *)call->arguments;
    const size_t count = (size_t)call->count * shape_plane_values(call->operands[TRIAL].shape);
    const double *from = own_planes(call, FROM), *origin = own_planes(call, ORIGIN);
    const double *gradient = own_planes(call, GRADIENT);
    double *trial = own_planes(call, TRIAL);
    for (size_t i = 0; i < count; i++) {
        const double step = nudge.length * trial[i] * gradient[i] / (fabs(gradient[i]) + nudge.saturation);
        trial[i] = clamp(clamp(from[i] - step, origin[i] - nudge.move_limit, origin[i] + nudge.move_limit), 0, 1);
    }
}

static struct codelet nudge_codelet = {.name = "nudge", .cpu = nudge_cpu};
REGISTER_CODELET(nudge_codelet)

int submit_nudge(struct field *trial, const struct field *from, const struct field *origin,
                 const struct field *gradient, struct nudge nudge)
{
    const struct operand operands[OPERANDS] = {[TRIAL] = {trial, ACCESS_UPDATE, 0, 0},
                                               [FROM] = {from, ACCESS_READ, 0, 0},
                                               [ORIGIN] = {origin, ACCESS_READ, 0, 0},
                                               [GRADIENT] = {gradient, ACCESS_READ, 0, 0}};
    return submit_tasks(&nudge_codelet, operands, OPERANDS, &nudge, sizeof nudge);
}
