#include "codelets/design/fold.h"

#include "codelets/design/fold_formulas.h"
#include "runtime/task/task.h"

#include <assert.h>

static void fold_cpu(const struct kernel_call *call)
{
    const struct shape octant = call->operands[FOLD_TO].shape, whole = call->operands[FOLD_LOWER].shape;
    double *to = own_planes(call, FOLD_TO);
    for (int x = call->first; x < call->first + call->count; x++) {
        const int image = lower_image(x, whole.planes);
        const double *lower = plane_at(&call->operands[FOLD_LOWER], image);
        const double *upper = plane_at(&call->operands[FOLD_UPPER], whole.planes - 1 - image);
        for (int y = 0; y < octant.rows; y++)
            for (int z = 0; z < octant.columns; z++)
                *to++ = folded(lower, upper, whole, x, y, z);
    }
}

static void unfold_cpu(const struct kernel_call *call)
{
    const struct shape whole = call->operands[FOLD_TO].shape, octant = call->operands[FOLD_LOWER].shape;
    const double factor = *(const double *)call->arguments;
    double *to = own_planes(call, FOLD_TO);
    for (int x = call->first; x < call->first + call->count; x++) {
        const double *from = plane_at(&call->operands[FOLD_LOWER], lower_image(x, whole.planes));
        for (int y = 0; y < whole.rows; y++)
            for (int z = 0; z < whole.columns; z++)
                *to++ = factor * unfolded(from, octant.columns, whole, y, z);
    }
}

static void reframe_cpu(const struct kernel_call *call)
{
    const struct planes *from = &call->operands[FOLD_LOWER];
    const struct shape shape = call->operands[FOLD_TO].shape;
    double *to = own_planes(call, FOLD_TO);
    assert(to);
    for (int x = call->first; x < call->first + call->count; x++) {
        const double *plane = x < from->shape.planes ? plane_at(from, x) : NULL;
        for (int y = 0; y < shape.rows; y++)
            for (int z = 0; z < shape.columns; z++)
                *to++ = reframed(plane, from->shape, y, z);
    }
}

static struct codelet fold_codelet = {.name = "fold", .cpu = fold_cpu, .hip = IF_HIP(fold_hip), .tabled = true};
REGISTER_CODELET(fold_codelet)
static struct codelet unfold_codelet = {.name = "unfold", .cpu = unfold_cpu, .hip = IF_HIP(unfold_hip), .tabled = true};
REGISTER_CODELET(unfold_codelet)
static struct codelet reframe_codelet = {
    .name = "reframe", .cpu = reframe_cpu, .hip = IF_HIP(reframe_hip), .tabled = true};
REGISTER_CODELET(reframe_codelet)

int submit_fold(struct field *octant, const struct field *whole)
{
    const struct operand operands[] = {[FOLD_TO] = {.field = octant, .access = ACCESS_WRITE},
                                       [FOLD_LOWER] = {.field = whole, .below = LOWER_IMAGES},
                                       [FOLD_UPPER] = {.field = whole, .below = UPPER_IMAGES}};
    return submit_tasks(&fold_codelet, operands, COUNT_OF(operands), NULL, 0);
}

int submit_unfold(struct field *whole, const struct field *octant, double factor)
{
    const struct operand operands[] = {
        [FOLD_TO] = {.field = whole, .access = ACCESS_WRITE}, [FOLD_LOWER] = {.field = octant, .below = LOWER_IMAGES}};
    return submit_tasks(&unfold_codelet, operands, COUNT_OF(operands), &factor, sizeof factor);
}

int submit_reframe(struct field *to, const struct field *from)
{
    const struct operand operands[] = {
        [FOLD_TO] = {.field = to, .access = ACCESS_WRITE}, [FOLD_LOWER] = {.field = from}};
    return submit_tasks(&reframe_codelet, operands, COUNT_OF(operands), NULL, 0);
}
