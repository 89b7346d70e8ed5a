#include "codelets/operator/operator.h"

#include "codelets/operator/operator_arguments.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

#include <string.h>

ISA_DISPATCH_BY_PRECISION(operator, OPERATOR_SCALE)

static struct codelet product_codelet = {.name = "stiffness_product", .cpu = operator_cpu, .hip = IF_HIP(operator_hip)};
REGISTER_CODELET(product_codelet)
static struct codelet residual_codelet = {.name = "residual", .cpu = operator_cpu, .hip = IF_HIP(operator_hip)};
REGISTER_CODELET(residual_codelet)
static struct codelet presmooth_codelet = {.name = "presmooth", .cpu = operator_cpu, .hip = IF_HIP(operator_hip)};
REGISTER_CODELET(presmooth_codelet)
static struct codelet smooth_codelet = {.name = "smooth", .cpu = operator_cpu, .hip = IF_HIP(operator_hip)};
REGISTER_CODELET(smooth_codelet)

struct operator_fields {
    struct field *out;
    const struct field *x, *load, *inverse_diagonal;
    const struct reduction *sum;
};

static int submit_operator(struct codelet *codelet, struct operator_arguments *arguments, struct stiffness stiffness,
                           struct operator_fields fields)
{
    const int diagonal_halo = arguments->mode == OPERATOR_PRESMOOTH;
    const struct operand operands[] = {
        [OPERATOR_OUT] = {fields.out, ACCESS_WRITE, 0, 0},
        [OPERATOR_SCALE] = {stiffness.scale, ACCESS_READ, 1, 0},
        [OPERATOR_X] = {fields.x, ACCESS_READ, 1, 1},
        [OPERATOR_LOAD] = {fields.load, ACCESS_READ, 0, 0},
        [OPERATOR_DIAGONAL] = {fields.inverse_diagonal, ACCESS_READ, diagonal_halo, diagonal_halo},
        [OPERATOR_SUM] = {fields.sum ? fields.sum->partial : NULL, ACCESS_WRITE, 0, 0}};
    arguments->element = stiffness.element;
    return submit_tasks(codelet, operands, COUNT_OF(operands), arguments, sizeof *arguments);
}

int submit_product(struct field *out, struct stiffness stiffness, const struct field *x, const struct reduction *sum)
{
    struct operator_arguments arguments = {.mode = OPERATOR_PRODUCT};
    return submit_operator(&product_codelet, &arguments, stiffness,
                           (struct operator_fields){.out = out, .x = x, .sum = sum});
}

int submit_residual(struct field *out, struct stiffness stiffness, struct residual_terms terms,
                    const struct reduction *sum)
{
    struct operator_arguments arguments = {.mode = OPERATOR_RESIDUAL,
                                           .strained = terms.strain != NULL,
                                           .weight = {terms.factor, terms.factor, terms.factor}};
    if (terms.strain)
        arguments.strain = *terms.strain;
    return submit_operator(&residual_codelet, &arguments, stiffness,
                           (struct operator_fields){.out = out, .x = terms.x, .load = terms.load, .sum = sum});
}

int submit_presmooth(struct field *out, struct stiffness stiffness, const struct field *load,
                     const struct jacobi_step steps[2])
{
    struct operator_arguments arguments = {.mode = OPERATOR_PRESMOOTH};
    memcpy(arguments.first_weight, steps[0].weight, sizeof arguments.first_weight);
    memcpy(arguments.weight, steps[1].weight, sizeof arguments.weight);
    return submit_operator(
        &presmooth_codelet, &arguments, stiffness,
        (struct operator_fields){.out = out, .x = load, .inverse_diagonal = steps[0].inverse_diagonal});
}

int submit_smooth(struct field *out, struct stiffness stiffness, const struct field *load, const struct field *x,
                  const struct jacobi_step *step, const struct reduction *sum)
{
    struct operator_arguments arguments = {.mode = OPERATOR_SMOOTH};
    memcpy(arguments.weight, step->weight, sizeof arguments.weight);
    return submit_operator(&smooth_codelet, &arguments, stiffness,
                           (struct operator_fields){out, x, load, step->inverse_diagonal, sum});
}
