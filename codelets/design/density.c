#include "codelets/design/density.h"

#include "base/error.h"
#include "base/random.h"
#include "runtime/task/task.h"

#include <math.h>

static size_t own_values(const struct kernel_call *call)
{
    return (size_t)call->count * shape_plane_values(call->operands[0].shape);
}

static void noise_cpu(const struct kernel_call *call)
{
    const uint64_t state = split_mix(*(const uint64_t *)call->arguments, 0);
    const size_t first = (size_t)call->first * shape_plane_values(call->operands[0].shape), count = own_values(call);
    double *density = own_planes(call, 0);
    for (size_t i = 0; i < count; i++)
        density[i] = uniform_at(state, first + i);
}

static struct codelet noise_codelet = {.name = "design_noise", .cpu = noise_cpu};
REGISTER_CODELET(noise_codelet)

int submit_noise(struct field *density, uint64_t seed)
{
    const struct operand operand = {.field = density, .access = ACCESS_WRITE};
    return submit_tasks(&noise_codelet, &operand, 1, &seed, sizeof seed);
}

static void moments_cpu(const struct kernel_call *call)
{
    const double centre = *(const double *)call->arguments;
    const size_t count = shape_plane_values(call->operands[0].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        const double *density = plane_at(&call->operands[0], x);
        double sum = 0, squares = 0;
        for (size_t i = 0; i < count; i++) {
            sum += density[i] - centre;
            squares += (density[i] - centre) * (density[i] - centre);
        }
        double *sums = plane_at(&call->operands[1], x);
        sums[DENSITY_SUM] = sum;
        sums[DENSITY_SQUARES] = squares;
    }
}

static struct codelet moments_codelet = {.name = "design_moments", .cpu = moments_cpu};
REGISTER_CODELET(moments_codelet)

int submit_moments(const struct reduction *sums, const struct field *density, double centre)
{
    const struct operand operands[] = {{.field = density}, {.field = sums->partial, .access = ACCESS_WRITE}};
    TRY(submit_tasks(&moments_codelet, operands, COUNT_OF(operands), &centre, sizeof centre));
    return submit_reduction(sums);
}

struct stretch {
    double from, to, gain;
};

static void stretch_cpu(const struct kernel_call *call)
{
    const struct stretch stretch = *(const struct stretch *)call->arguments;
    const size_t count = own_values(call);
    double *density = own_planes(call, 0);
    for (size_t i = 0; i < count; i++) {
        const double value = stretch.to + stretch.gain * (density[i] - stretch.from);
        density[i] = value < 0 ? 0 : (value > 1 ? 1 : value);
    }
}

static struct codelet stretch_codelet = {.name = "design_stretch", .cpu = stretch_cpu};
REGISTER_CODELET(stretch_codelet)

int submit_stretch(struct field *density, double from, double to, double gain)
{
    const struct stretch stretch = {from, to, gain};
    const struct operand operand = {.field = density, .access = ACCESS_UPDATE};
    return submit_tasks(&stretch_codelet, &operand, 1, &stretch, sizeof stretch);
}

static void sharpen_cpu(const struct kernel_call *call)
{
    const double gain = *(const double *)call->arguments;
    const size_t count = own_values(call);
    double *density = own_planes(call, 0);
    for (size_t i = 0; i < count; i++)
        if (density[i] > 0 && density[i] < 1)
            density[i] = 1 / (1 + pow(1 / density[i] - 1, gain));
}

static struct codelet sharpen_codelet = {.name = "design_sharpen", .cpu = sharpen_cpu};
REGISTER_CODELET(sharpen_codelet)

int submit_sharpen(struct field *density, double gain)
{
    const struct operand operand = {.field = density, .access = ACCESS_UPDATE};
    return submit_tasks(&sharpen_codelet, &operand, 1, &gain, sizeof gain);
}
