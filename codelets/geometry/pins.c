#include "codelets/geometry/pins.h"

#include "base/error.h"
#include "runtime/task/task.h"

enum { PINS, MARKS, COUNT, OPERANDS };

static double wanted_pin(const double *const marks[2], struct shape shape, int row, int column, struct pinning pinning)
{
    bool solid = false, empty = false;
    for (int c = 0; c < (pinning.space == DESIGN_NODAL ? 8 : 1); c++) {
        const int j = row - (c >> 1 & 1), k = column - (c >> 2);
        const double mark =
            marks[c & 1][(j < 0 ? shape.rows - 1 : j) * shape.columns + (k < 0 ? shape.columns - 1 : k)];
        solid = solid || mark > pinning.level;
        empty = empty || mark < -pinning.level;
    }
    return solid && empty ? 0.5 : solid ? 1 : empty ? 0 : -1;
}

static void add_pins_cpu(const struct kernel_call *call)
{
    const struct pinning pinning = *(const struct pinning *)call->arguments;
    const struct shape shape = call->operands[PINS].shape;
    for (int x = call->first; x < call->first + call->count; x++) {
        const double *const marks[2] = {plane_at(&call->operands[MARKS], x), plane_at(&call->operands[MARKS], x - 1)};
        double *pin = plane_at(&call->operands[PINS], x), added = 0;
        for (int row = 0; row < shape.rows; row++) {
            for (int column = 0; column < shape.columns; column++, pin++) {
                if (!pinning.first && !is_free(pin, 0))
                    continue;
                *pin = wanted_pin(marks, shape, row, column, pinning);
                added += !is_free(pin, 0);
            }
        }
        *(double *)plane_at(&call->operands[COUNT], x) = added;
    }
}

static struct codelet add_codelet = {.name = "pins_add", .cpu = add_pins_cpu};
REGISTER_CODELET(add_codelet)

int submit_add_pins(const struct reduction *count, struct field *pins, const struct field *marks,
                    struct pinning pinning)
{
    const struct operand operands[OPERANDS] = {
        [PINS] = {.field = pins, .access = pinning.first ? ACCESS_WRITE : ACCESS_UPDATE},
        [MARKS] = {.field = marks, .below = 1},
        [COUNT] = {.field = count->partial, .access = ACCESS_WRITE}};
    TRY(submit_tasks(&add_codelet, operands, OPERANDS, &pinning, sizeof pinning));
    return submit_reduction(count);
}

static void apply_pins_cpu(const struct kernel_call *call)
{
    const double factor = *(const double *)call->arguments;
    const size_t count = shape_plane_values(call->operands[PINNED_VALUES].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *values = plane_at(&call->operands[PINNED_VALUES], x);
        const double *pins = plane_at(&call->operands[PINNED_PINS], x);
        for (size_t i = 0; i < count; i++)
            apply_pin(values, pins, i, factor);
    }
}

static struct codelet apply_codelet = {.name = "pins_apply", .cpu = apply_pins_cpu, .hip = IF_HIP(apply_pins_hip)};
REGISTER_CODELET(apply_codelet)

int submit_apply_pins(struct field *field, const struct field *pins, double factor)
{
    const struct operand operands[] = {
        [PINNED_VALUES] = {.field = field, .access = ACCESS_UPDATE}, [PINNED_PINS] = {.field = pins}};
    return submit_tasks(&apply_codelet, operands, COUNT_OF(operands), &factor, sizeof factor);
}
