#include "physics/stiffness_operator.h"

#include "base/error.h"
#include "codelets/multigrid/bottom.h"
#include "codelets/multigrid/hold.h"
#include "codelets/multigrid/transfer.h"
#include "codelets/operator/corner_sum.h"
#include "physics/split_operator.h"

#include <stdlib.h>

static const struct stiffness_operator *whole(const struct linear_operator *base)
{
    return (const struct stiffness_operator *)base;
}

/* A component is odd across the plane normal to it, and the other way round across the two planes of a shear. */
static struct held held_in(const struct element *element, int load_case)
{
    const struct grid grid = {.dim = element->grid.dim};
    struct held held = {{{0}}};
    int i = 0, j = 0;
    voigt_axes(grid.dim, load_case, &i, &j);
    for (int axis = 0; axis < grid.dim && element->grid.octant; axis++) {
        const bool sheared = i != j && (axis == i || axis == j);
        unsigned char *faces = held.at[storage_axis(&grid, axis)];
        faces[0] = faces[1] = (unsigned char)(sheared ? ~(1U << axis) : 1U << axis);
    }
    return held;
}

static int hold(struct level_vector x, const struct linear_operator *base, int load_case)
{
    return base->grid.octant ? submit_hold(x.nodes, x.copies, held_in(&whole(base)->element, load_case)) : STARCELL_OK;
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
    for (int a = 0; a < MAX_STRAINS && self->direct_inverses[a]; a++)
        TRY(submit_bottom_invert(self->direct_inverses[a], self->applied, held_in(&self->element, a)));
    return base->direct ? STARCELL_OK
                        : submit_inverse_diagonal(self->inverse, base->coefficients, base->grid.dim,
                                                  self->diagonal.corner, self->dilatation_weight);
}

static double eigenvalue_bound(const struct linear_operator *base)
{
    return element_eigenvalue_bound(whole(base)->matrix, &whole(base)->diagonal);
}

static int smooth(struct level_vector out, const struct linear_operator *base, struct level_vector load,
                  struct level_vector x, double root, const struct reduction *sum)
{
    const struct jacobi_step step = stiffness_jacobi_step(whole(base), root);
    return submit_smooth(out.nodes, whole(base)->applied, load.nodes, x.nodes, &step, sum);
}

static int presmooth(struct level_vector out, const struct linear_operator *base, struct level_vector load,
                     const double roots[2])
{
    const struct jacobi_step steps[] = {stiffness_jacobi_step(whole(base), roots[0]),
                                        stiffness_jacobi_step(whole(base), roots[1])};
    return submit_presmooth(out.nodes, whole(base)->applied, load.nodes, steps);
}

static int defect(struct level_vector out, const struct linear_operator *base, struct level_vector load,
                  struct level_vector x)
{
    return residual(out.nodes, base, (struct load_vector){.stored = load.nodes}, x.nodes, 1, NULL);
}

static int solve(struct level_vector out, const struct linear_operator *base, struct level_vector load, int load_case)
{
    return submit_bottom_solve(out.nodes, whole(base)->direct_inverses[base->grid.octant ? load_case : 0], load.nodes);
}

static int restrict_coefficients(struct field *coarse, const struct linear_operator *base, const struct field *fine)
{
    (void)base;
    return submit_average(coarse, fine);
}

static int restrict_vector(struct level_vector coarse, const struct linear_operator *base, struct level_vector fine)
{
    (void)base;
    return submit_restrict(coarse.nodes, fine.nodes);
}

static int prolong(struct level_vector fine, const struct linear_operator *base, struct level_vector coarse)
{
    (void)base;
    return submit_prolong(fine.nodes, coarse.nodes);
}

static void destroy(struct linear_operator *base)
{
    field_destroy(base->coefficients);
    field_destroy(whole(base)->inverse);
    for (int a = 0; a < MAX_STRAINS; a++)
        field_destroy(whole(base)->direct_inverses[a]);
    free(base);
}

static int create(struct stiffness_operator **stiffness, struct linear_operator base, const struct element *element,
                  struct context *context, const struct tiling *tiling)
{
    struct stiffness_operator *made = *stiffness = malloc(sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for an operator");
    const int *points = element->grid.points;
    const struct grid grid = {
        .dim = element->grid.dim, .n = {points[0], points[1], points[2]}, .octant = element->grid.octant};
    *made = (struct stiffness_operator){.base = base, .element = *element, .matrix = {element_matrix_of(element)}};
    made->diagonal = element_diagonal_of(made->matrix);
    if (element_terms(element) > 1)
        made->matrix[TERM_DILATATION] = element_dilatation_of(element);
    if (element_terms(element) > 1 && !base.direct)
        made->dilatation_weight = element_dilatation_weight(element, &made->diagonal);
    TRY(field_create(&made->base.coefficients, context, tiling,
                     grid_shape(&grid, element_terms(element), PRECISION_SINGLE), ON_DEVICE));
    made->applied = (struct stiffness){made->matrix, made->base.coefficients};
    for (int a = 0; base.direct && a < (grid.octant ? element->law.load_cases : 1); a++)
        TRY(field_create_record(&made->direct_inverses[a], context, sizeof(struct bottom_inverse), ON_DEVICE));
    return base.direct ? STARCELL_OK : field_create_like(&made->inverse, made->base.coefficients, 1, PRECISION_SINGLE);
}

static int coarsen(struct linear_operator **coarse, const struct linear_operator *base, const struct level_grid *grid,
                   const struct tiling *tiling, enum coarsening coarsening)
{
    struct element element = {*grid, ELEMENT_Q1, whole(base)->element.law, whole(base)->element.most_dilatation};
    /* The pieces of a split level have one coefficient. That affects only the speed of convergence. */
    if (coarsening == COARSEN_SPLIT && element_terms(&element) > 1)
        element = element_with_one_term(&element);
    const bool direct = level_points(grid) * (size_t)base->components <= MAX_BOTTOM_UNKNOWNS;
    struct stiffness_operator *made = NULL;
    const int status = create(&made, (struct linear_operator){base->methods, *grid, base->components, 0, NULL, direct},
                              &element, field_context(base->coefficients), tiling);
    *coarse = (struct linear_operator *)made;
    return status == STARCELL_OK && coarsening == COARSEN_SPLIT ? split_operator_wrap(coarse, base) : status;
}

int stiffness_operator_create(struct stiffness_operator **stiffness, const struct element *element,
                              const struct field *model)
{
    static const struct operator_methods methods = {.hold = hold,
                                                    .apply = apply,
                                                    .residual = residual,
                                                    .prepare = prepare,
                                                    .eigenvalue_bound = eigenvalue_bound,
                                                    .smooth = smooth,
                                                    .presmooth = presmooth,
                                                    .defect = defect,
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
