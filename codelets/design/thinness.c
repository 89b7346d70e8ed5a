#include "codelets/design/thinness.h"

#include "base/error.h"
#include "codelets/design/neighbours.h"
#include "runtime/task/task.h"

#include <math.h>

/* Rounds the kink of |phi - 1/2|, as a share of the depth. */
static const double ROUNDING = 0.11;

enum { OUT, FILTERED, TENSION, SUM, OPERANDS };

struct arguments {
    struct thinness thinness;
    double weight;
};

STARCELL_INLINE double side_share(const struct thinness *thinness, double phi)
{
    return phi > 0.5 ? thinness->solid_share : thinness->void_share;
}

STARCELL_INLINE double height(const struct thinness *thinness, double phi)
{
    const double rise = side_share(thinness, phi) * (phi - 0.5), rounding = ROUNDING * thinness->depth;
    return sqrt(rise * rise + rounding * rounding);
}

/* The factor on the square of a difference across two spacings. */
STARCELL_INLINE double steepness(const struct thinness *thinness, int axis)
{
    return thinness->radius[axis] * thinness->radius[axis] / 16;
}

static double tension_row(double *tension, const struct star *phi, const struct thinness *thinness)
{
    double sum = 0;
    for (int z = 0; z < phi->columns; z++) {
        tension[z] = 0;
        if (side_share(thinness, phi->centre[z]) * fabs(phi->centre[z] - 0.5) >= thinness->depth)
            continue;
        double reach = height(thinness, phi->centre[z]);
        UNROLL
        for (int axis = PLANES; axis <= COLUMNS; axis++) {
            const double difference = star_difference(phi, axis, z);
            reach += steepness(thinness, axis) * difference * difference;
        }
        const double deficit = reach < thinness->depth ? 1 - reach / thinness->depth : 0;
        const double steepening = thinness->barrier * deficit * deficit;
        tension[z] = deficit * (1 + 2 * steepening);
        sum += deficit * deficit * (1 + steepening);
    }
    return sum;
}

static void thinness_cpu(const struct kernel_call *call)
{
    const struct arguments *arguments = call->arguments;
    const struct shape shape = call->operands[OUT].shape;
    for (int x = call->first; x < call->first + call->count; x++) {
        double *tension = plane_at(&call->operands[OUT], x), sum = 0;
        for (int y = 0; y < shape.rows; y++) {
            const struct star phi = star_at(&call->operands[FILTERED], x, y, 1);
            sum += tension_row(tension + (size_t)y * shape.columns, &phi, &arguments->thinness);
        }
        *(double *)plane_at(&call->operands[SUM], x) = sum;
    }
}

static void gradient_row(double *gradient, const struct star *phi, const struct star *tension,
                         const struct arguments *arguments)
{
    const double factor = -2 * arguments->weight / arguments->thinness.depth;
    for (int z = 0; z < phi->columns; z++) {
        const double here = phi->centre[z], share = side_share(&arguments->thinness, here);
        double sum = tension->centre[z] > 0
                         ? tension->centre[z] * share * share * (here - 0.5) / height(&arguments->thinness, here)
                         : 0;
        UNROLL
        for (int axis = PLANES; axis <= COLUMNS; axis++)
            sum += 2 * steepness(&arguments->thinness, axis) *
                   (star_before(tension, axis, z) * (here - star_before(phi, axis, z)) +
                    star_after(tension, axis, z) * (here - star_after(phi, axis, z)));
        gradient[z] += factor * sum;
    }
}

static void gradient_cpu(const struct kernel_call *call)
{
    const struct shape shape = call->operands[OUT].shape;
    for (int x = call->first; x < call->first + call->count; x++)
        for (int y = 0; y < shape.rows; y++) {
            const struct star phi = star_at(&call->operands[FILTERED], x, y, 2);
            const struct star tension = star_at(&call->operands[TENSION], x, y, 1);
            gradient_row((double *)plane_at(&call->operands[OUT], x) + (size_t)y * shape.columns, &phi, &tension,
                         call->arguments);
        }
}

static struct codelet thinness_codelet = {.name = "thinness", .cpu = thinness_cpu};
REGISTER_CODELET(thinness_codelet)
static struct codelet gradient_codelet = {.name = "thinness_gradient", .cpu = gradient_cpu};
REGISTER_CODELET(gradient_codelet)

int submit_thinness(struct field *tension, const struct field *filtered, struct thinness thinness,
                    const struct reduction *sum)
{
    const struct arguments arguments = {thinness, 0};
    const struct operand operands[OPERANDS] = {[OUT] = {tension, ACCESS_WRITE, 0, 0},
                                               [FILTERED] = {filtered, ACCESS_READ, 1, 1},
                                               [SUM] = {sum->partial, ACCESS_WRITE, 0, 0}};
    TRY(submit_tasks(&thinness_codelet, operands, OPERANDS, &arguments, sizeof arguments));
    return submit_reduction(sum);
}

int submit_thinness_gradient(struct field *gradient, const struct field *filtered, const struct field *tension,
                             struct thinness thinness, double weight)
{
    const struct arguments arguments = {thinness, weight};
    const struct operand operands[OPERANDS] = {[OUT] = {gradient, ACCESS_UPDATE, 0, 0},
                                               [FILTERED] = {filtered, ACCESS_READ, 2, 2},
                                               [TENSION] = {tension, ACCESS_READ, 1, 1}};
    return submit_tasks(&gradient_codelet, operands, OPERANDS, &arguments, sizeof arguments);
}
