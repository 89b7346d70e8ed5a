#include "physics/stiffness_operator.h"

#include "base/error.h"
#include "codelets/multigrid/bottom.h"
#include "codelets/multigrid/transfer.h"
#include "codelets/operator/corner_sum.h"

#include <stdlib.h>

static const struct stiffness_operator *whole(const struct linear_operator *base)
{
    return (const struct stiffness_operator *)base;
}

static int apply(struct field *out, const struct linear_operator *base, const struct field *x,
                 const struct reduction *sum)
{
    return submit_product(out, whole(base)->applied, x, sum);
}

static int residual(struct field *out, const struct linear_operator *base, struct load_vector load,
                    const struct field *x, double factor, const struct reduction *sum)
{
    return submit_residual(out, whole(base)->applied, (struct residual_terms){load.stored, x, load.implicit, factor},
                           sum);
}

static int prepare(const struct linear_operator *base)
{
    const struct stiffness_operator *self = whole(base);
    return base->direct
               ? submit_bottom_invert(self->inverse, self->applied)
               : submit_inverse_diagonal(self->inverse, base->coefficients, base->grid.dim, self->diagonal.corner);
}

static double eigenvalue_bound(const struct linear_operator *base)
{
    return element_eigenvalue_bound(&whole(base)->matrix, &whole(base)->diagonal);
}

static struct jacobi_step step_for(const struct linear_operator *base, double root)
{
    struct jacobi_step step = {.inverse_diagonal = whole(base)->inverse};
    for (int i = 0; i < base->components; i++)
        step.weight[i] = 1 / (root * whole(base)->diagonal.component[i]);
    return step;
}

static int smooth(struct field *out, const struct linear_operator *base, const struct field *load,
                  const struct field *x, double root, const struct reduction *sum)
{
    const struct jacobi_step step = step_for(base, root);
    return submit_smooth(out, whole(base)->applied, load, x, &step, sum);
}

static int presmooth(struct field *out, const struct linear_operator *base, const struct field *load,
                     const double roots[2])
{
    const struct jacobi_step steps[] = {step_for(base, roots[0]), step_for(base, roots[1])};
    return submit_presmooth(out, whole(base)->applied, load, steps);
}

static int solve(struct field *out, const struct linear_operator *base, const struct field *load)
{
    return submit_bottom_solve(out, whole(base)->inverse, load);
}

static int restrict_coefficients(struct field *coarse, const struct linear_operator *base)
{
    return submit_average(coarse, base->coefficients);
}

static int restrict_vector(struct field *coarse, const struct linear_operator *base, const struct field *fine)
{
    (void)base;
    return submit_restrict(coarse, fine);
}

static int prolong(struct field *fine, const struct linear_operator *base, const struct field *coarse)
{
    (void)base;
    return submit_prolong(fine, coarse);
}

static void destroy(struct linear_operator *base)
{
    field_destroy(base->coefficients);
    field_destroy(whole(base)->inverse);
    free(base);
}

static int create(struct stiffness_operator **stiffness, struct linear_operator base, const struct element *element,
                  struct context *context, const struct tiling *tiling)
{
    struct stiffness_operator *made = *stiffness = malloc(sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for an operator");
    const int *points = element->grid.points;
    const struct grid grid = {.dim = element->grid.dim, .n = {points[0], points[1], points[2]}};
    *made = (struct stiffness_operator){.base = base, .element = *element, .matrix = element_matrix_of(element)};
    made->diagonal = element_diagonal_of(&made->matrix);
    TRY(field_create(&made->base.coefficients, context, tiling, grid_shape(&grid, 1, PRECISION_SINGLE), ON_DEVICE));
    made->applied = (struct stiffness){&made->matrix, made->base.coefficients};
    return base.direct ? field_create_record(&made->inverse, context, sizeof(struct bottom_inverse), ON_DEVICE)
                       : field_create_like(&made->inverse, made->base.coefficients, 1, PRECISION_SINGLE);
}

static int coarsen(struct linear_operator **coarse, const struct linear_operator *base, const struct level_grid *grid,
                   const struct tiling *tiling)
{
    const struct element element = {*grid, ELEMENT_Q1, whole(base)->element.law};
    const bool direct = level_points(grid) * (size_t)base->components <= MAX_BOTTOM_UNKNOWNS;
    struct stiffness_operator *made = NULL;
    const int status = create(&made, (struct linear_operator){base->methods, *grid, base->components, NULL, direct},
                              &element, field_context(base->coefficients), tiling);
    *coarse = (struct linear_operator *)made;
    return status;
}

int stiffness_operator_create(struct stiffness_operator **stiffness, const struct element *element,
                              const struct field *model)
{
    static const struct operator_methods methods = {.apply = apply,
                                                    .residual = residual,
                                                    .prepare = prepare,
                                                    .eigenvalue_bound = eigenvalue_bound,
                                                    .smooth = smooth,
                                                    .presmooth = presmooth,
                                                    .solve = solve,
                                                    .coarsen = coarsen,
                                                    .restrict_coefficients = restrict_coefficients,
                                                    .restrict_vector = restrict_vector,
                                                    .prolong = prolong,
                                                    .destroy = destroy};
    const struct linear_operator base = {.methods = &methods, .grid = element->grid, .components = element->grid.dim};
    return create(stiffness, base, element, field_context(model), field_tiling(model));
}

struct stiffness_operator stiffness_operator_with(const struct stiffness_operator *stiffness, const struct field *scale)
{
    struct stiffness_operator view = *stiffness;
    view.applied.scale = scale;
    return view;
}
