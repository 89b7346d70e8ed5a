#include "codelets/design/thinness.h"

#include "base/error.h"
#include "codelets/design/neighbours.h"
#include "runtime/task/task.h"

static void thinness_cpu(const struct kernel_call *call)
{
    const struct thinness_arguments *arguments = call->arguments;
    const struct shape shape = call->operands[THINNESS_OUT].shape;
    double *tension = own_planes(call, THINNESS_OUT);
    for (int x = call->first; x < call->first + call->count; x++) {
        double sum = 0;
        for (int y = 0; y < shape.rows; y++) {
            const struct star phi = star_at(&call->operands[THINNESS_FILTERED], x, y, 1);
            double of_row = 0;
            for (int z = 0; z < shape.columns; z++)
                *tension++ = tension_at(&arguments->thinness, &phi, z, &of_row);
            sum += of_row;
        }
        double *partial = plane_at(&call->operands[THINNESS_SUM], x);
        if (partial)
            *partial = sum;
    }
}

static void gradient_cpu(const struct kernel_call *call)
{
    const struct thinness_arguments *arguments = call->arguments;
    const struct shape shape = call->operands[THINNESS_OUT].shape;
    const double factor = slope_factor(arguments);
    double *gradient = own_planes(call, THINNESS_OUT);
    for (int x = call->first; x < call->first + call->count; x++)
        for (int y = 0; y < shape.rows; y++) {
            const struct star phi = star_at(&call->operands[THINNESS_FILTERED], x, y, 2);
            const struct star tension = star_at(&call->operands[THINNESS_TENSION], x, y, 1);
            for (int z = 0; z < shape.columns; z++)
                *gradient++ += factor * thinness_slope_at(&arguments->thinness, &phi, &tension, z);
        }
}

static struct codelet thinness_codelet = {
    .name = "thinness", .cpu = thinness_cpu, .hip = IF_HIP(thinness_hip), .tabled = true};
REGISTER_CODELET(thinness_codelet)
static struct codelet gradient_codelet = {
    .name = "thinness_gradient", .cpu = gradient_cpu, .hip = IF_HIP(thinness_gradient_hip), .tabled = true};
REGISTER_CODELET(gradient_codelet)

int submit_thinness(struct field *tension, const struct field *filtered, struct thinness thinness,
                    const struct reduction *sum)
{
    const struct thinness_arguments arguments = {thinness, 0};
    const struct operand operands[THINNESS_OPERANDS] = {
        [THINNESS_OUT] = {tension, ACCESS_WRITE, 0, 0},
        [THINNESS_FILTERED] = {filtered, ACCESS_READ, 1, 1},
        [THINNESS_SUM] = {sum ? sum->partial : NULL, ACCESS_WRITE, 0, 0}};
    TRY(submit_tasks(&thinness_codelet, operands, THINNESS_OPERANDS, &arguments, sizeof arguments));
    return sum ? submit_reduction(sum) : STARCELL_OK;
}

int submit_thinness_gradient(struct field *gradient, const struct field *filtered, const struct field *tension,
                             struct thinness thinness, double weight)
{
    const struct thinness_arguments arguments = {thinness, weight};
    const struct operand operands[THINNESS_OPERANDS] = {[THINNESS_OUT] = {gradient, ACCESS_UPDATE, 0, 0},
                                                        [THINNESS_FILTERED] = {filtered, ACCESS_READ, 2, 2},
                                                        [THINNESS_TENSION] = {tension, ACCESS_READ, 1, 1}};
    return submit_tasks(&gradient_codelet, operands, THINNESS_OPERANDS, &arguments, sizeof arguments);
}
