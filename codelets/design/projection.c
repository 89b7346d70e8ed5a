#include "codelets/design/projection.h"

#include "base/error.h"
#include "runtime/task/task.h"

static void projection_cpu(const struct kernel_call *call)
{
    const struct projection_arguments arguments = *(const struct projection_arguments *)call->arguments;
    const size_t count = shape_plane_values(call->operands[PROJECTION_OUT].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *out = plane_at(&call->operands[PROJECTION_OUT], x);
        const double *filtered = plane_at(&call->operands[PROJECTION_FILTERED], x);
        const double *gradient = plane_at(&call->operands[PROJECTION_GRADIENT], x);
        double value = 0, greyness = 0;
        for (size_t i = 0; i < count; i++) {
            const struct projection_terms terms =
                projection_terms_at(arguments, filtered[i], gradient ? &gradient[i] : NULL);
            out[i] = terms.out;
            value += terms.value;
            greyness += terms.greyness;
        }
        double *sums = plane_at(&call->operands[PROJECTION_SUMS], x);
        if (sums) {
            sums[PROJECTION_VALUE] = value;
            sums[PROJECTION_GREYNESS] = greyness;
        }
    }
}

static struct codelet projection_codelet = {.name = "projection", .cpu = projection_cpu, .hip = IF_HIP(projection_hip)};
REGISTER_CODELET(projection_codelet)

int submit_projection_chain(struct field *out, const struct field *filtered, const struct field *gradient,
                            struct projection_arguments arguments, const struct reduction *sums)
{
    const struct operand operands[] = {[PROJECTION_OUT] = {out, ACCESS_WRITE, 0, 0},
                                       [PROJECTION_FILTERED] = {filtered, ACCESS_READ, 0, 0},
                                       [PROJECTION_GRADIENT] = {gradient, ACCESS_READ, 0, 0},
                                       [PROJECTION_SUMS] = {sums ? sums->partial : NULL, ACCESS_WRITE, 0, 0}};
    TRY(submit_tasks(&projection_codelet, operands, COUNT_OF(operands), &arguments, sizeof arguments));
    return sums ? submit_reduction(sums) : STARCELL_OK;
}

int submit_projection(struct field *density, const struct field *filtered, struct projection projection,
                      const struct reduction *sums)
{
    return submit_projection_chain(density, filtered, NULL, (struct projection_arguments){projection, 0}, sums);
}
