#include "codelets/geometry/balance.h"

#include "base/error.h"
#include "codelets/geometry/pins.h"
#include "runtime/task/task.h"

#include <string.h>

enum { U, DESIGN, PINS, GRADIENT, RESULT, OPERANDS };

struct balance_plane {
    double *u;
    const double *design, *pins, *gradient;
};

static struct balance_plane balance_plane(const struct kernel_call *call, int x)
{
    double *u = plane_at(&call->operands[U], x);
    const double *design = plane_at(&call->operands[DESIGN], x);
    return (struct balance_plane){u, design ? design : u, plane_at(&call->operands[PINS], x),
                                  plane_at(&call->operands[GRADIENT], x)};
}

static double weight(struct balance_plane plane, size_t i)
{
    return plane.design[i] * (1 - plane.design[i]);
}

static double bend(struct balance_plane plane, size_t i)
{
    return plane.gradient ? plane.gradient[i] * (1 - 2 * plane.design[i]) : 0;
}

static int submit_balance(struct codelet *codelet, struct field *result, const struct field *u, struct balance_point at,
                          struct balance_terms terms)
{
    const struct operand operands[OPERANDS] = {
        [U] = {.field = u, .access = result == u ? ACCESS_UPDATE : ACCESS_READ},
        [DESIGN] = {.field = at.design == u ? NULL : at.design},
        [PINS] = {.field = at.pins},
        [GRADIENT] = {.field = at.gradient},
        [RESULT] = {.field = result == u ? NULL : result, .access = ACCESS_WRITE}};
    return submit_tasks(codelet, operands, OPERANDS, &terms, sizeof terms);
}

static void balance_sums_cpu(const struct kernel_call *call)
{
    const size_t count = shape_plane_values(call->operands[U].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct balance_plane plane = balance_plane(call, x);
        double sums[BALANCE_SUMS] = {0};
        for (size_t i = 0; i < count; i++) {
            sums[BALANCE_ALL] += plane.design[i];
            if (!is_free(plane.pins, i))
                continue;
            sums[BALANCE_FREE] += 1;
            sums[BALANCE_W] += weight(plane, i);
            sums[BALANCE_U] += plane.u[i];
            sums[BALANCE_WU] += weight(plane, i) * plane.u[i];
            sums[BALANCE_BU] += bend(plane, i) * plane.u[i];
        }
        memcpy(plane_at(&call->operands[RESULT], x), sums, sizeof sums);
    }
}

static struct codelet sums_codelet = {.name = "volume_sums", .cpu = balance_sums_cpu};
REGISTER_CODELET(sums_codelet)

int submit_balance_sums(const struct reduction *sums, const struct field *u, struct balance_point at)
{
    TRY(submit_balance(&sums_codelet, sums->partial, u, at, (struct balance_terms){0}));
    return submit_reduction(sums);
}

static void balance_combine_cpu(const struct kernel_call *call)
{
    const struct balance_terms terms = *(const struct balance_terms *)call->arguments;
    const size_t count = shape_plane_values(call->operands[U].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct balance_plane plane = balance_plane(call, x);
        double *result = plane_at(&call->operands[RESULT], x), *to = result ? result : plane.u;
        for (size_t i = 0; i < count; i++) {
            const double sum = terms.scale * (plane.u[i] + terms.along_w * weight(plane, i)) + terms.shift;
            to[i] = is_free(plane.pins, i) ? sum + terms.along_bend * bend(plane, i) : plane.u[i];
        }
    }
}

static struct codelet combine_codelet = {.name = "volume_shift", .cpu = balance_combine_cpu};
REGISTER_CODELET(combine_codelet)

int submit_balance_combine(struct field *to, const struct field *u, struct balance_terms terms, struct balance_point at)
{
    return submit_balance(&combine_codelet, to, u, at, terms);
}
