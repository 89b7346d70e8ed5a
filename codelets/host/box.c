#include "codelets/host/box.h"

#include "base/error.h"
#include "codelets/isa.h"
#include "runtime/task.h"

ISA_DISPATCH(box_combine_cpu)
static struct codelet combine_codelet = {.name = "box_combine", .cpu = box_combine_cpu};
REGISTER_CODELET(combine_codelet)

int submit_box_combine(struct field *to, double a, const struct field *u, double b, const struct field *v,
                       const struct box_point *at)
{
    const double factors[2] = {a, b};
    const struct operand operands[BOX_OPERANDS] = {
        [BOX_U] = {.field = u, .access = to == u ? ACCESS_UPDATE : ACCESS_READ},
        [BOX_V] = {.field = v},
        [BOX_DESIGN] = {.field = at ? at->design : NULL},
        [BOX_GRADIENT] = {.field = at ? at->gradient : NULL},
        [BOX_RESULT] = {.field = to == u ? NULL : to, .access = ACCESS_WRITE},
    };
    return submit_tasks(&combine_codelet, operands, BOX_OPERANDS, factors, sizeof factors);
}

ISA_DISPATCH(box_products_cpu)
static struct codelet products_codelet = {.name = "box_products", .cpu = box_products_cpu};
REGISTER_CODELET(products_codelet)

int submit_box_products(const struct reduction *sums, const struct field *u, const struct field *v,
                        const struct box_point *at)
{
    const struct operand operands[BOX_OPERANDS] = {
        [BOX_U] = {.field = u},
        [BOX_V] = {.field = v},
        [BOX_DESIGN] = {.field = at ? at->design : NULL},
        [BOX_GRADIENT] = {.field = at ? at->gradient : NULL},
        [BOX_RESULT] = {.field = sums->partial, .access = ACCESS_WRITE},
    };
    TRY(submit_tasks(&products_codelet, operands, BOX_OPERANDS, NULL, 0));
    return submit_reduction(sums);
}

ISA_DISPATCH(box_step_cpu)
static struct codelet step_codelet = {.name = "box_step", .cpu = box_step_cpu};
REGISTER_CODELET(step_codelet)

int submit_box_step(const struct reduction *sums, struct field *trial, const struct box_point *from, double length,
                    const struct field *direction)
{
    const struct operand operands[BOX_OPERANDS] = {
        [BOX_U] = {.field = direction},
        [BOX_V] = {.field = trial, .access = ACCESS_WRITE},
        [BOX_DESIGN] = {.field = from->design},
        [BOX_GRADIENT] = {.field = from->gradient},
        [BOX_RESULT] = {.field = sums->partial, .access = ACCESS_WRITE},
    };
    TRY(submit_tasks(&step_codelet, operands, BOX_OPERANDS, &length, sizeof length));
    return submit_reduction(sums);
}
