#include "physics/split_operator.h"

#include "base/error.h"
#include "codelets/split/split.h"
#include "physics/stiffness_operator.h"

#include <stdlib.h>

struct room {
    int copies, pieces;
};

/* The first coarse levels take most of the memory, and seldom need more. */
static struct room room_below(const struct linear_operator *fine)
{
    const struct room first = {4, 3}, second = {8, 8}, later = {MAX_COPIES, MAX_PIECES};
    return fine->further_copies == 0 ? first : fine->further_copies < first.copies ? second : later;
}

/* Its coefficients are its cells. */
struct split_operator {
    struct linear_operator base;
    struct linear_operator *plain;
    struct split_levels levels;
    struct dense_element element;
    struct field *labels;
    struct split_matrix matrix;
};

static const struct split_operator *whole(const struct linear_operator *base)
{
    return (const struct split_operator *)base;
}

static struct jacobi_step step_for(const struct split_operator *self, double root)
{
    return stiffness_jacobi_step((const struct stiffness_operator *)self->plain, root);
}

static int hold(struct level_vector x, const struct linear_operator *base, int load_case)
{
    return whole(base)->plain->methods->hold(x, whole(base)->plain, load_case);
}

static int prepare(const struct linear_operator *base)
{
    const struct split_operator *self = whole(base);
    TRY(submit_split_diagonal(&self->matrix));
    return base->direct ? self->plain->methods->prepare(self->plain) : STARCELL_OK;
}

static double eigenvalue_bound(const struct linear_operator *base)
{
    return whole(base)->plain->methods->eigenvalue_bound(whole(base)->plain);
}

static int smooth(struct level_vector out, const struct linear_operator *base, struct level_vector load,
                  struct level_vector x, double root, const struct reduction *sum)
{
    const struct split_operator *self = whole(base);
    const struct jacobi_step step = step_for(self, root);
    TRY(self->plain->methods->smooth(out, self->plain, load, x, root, sum));
    return submit_split_operator(out, &self->matrix, &(struct split_step){OPERATOR_SMOOTH, load, x, &step});
}

static int presmooth(struct level_vector out, const struct linear_operator *base, struct level_vector load,
                     const double roots[2])
{
    const struct split_operator *self = whole(base);
    const struct jacobi_step steps[] = {step_for(self, roots[0]), step_for(self, roots[1])};
    TRY(self->plain->methods->presmooth(out, self->plain, load, roots));
    return submit_split_operator(out, &self->matrix, &(struct split_step){OPERATOR_PRESMOOTH, load, {0}, steps});
}

static int defect(struct level_vector out, const struct linear_operator *base, struct level_vector load,
                  struct level_vector x)
{
    const struct split_operator *self = whole(base);
    TRY(self->plain->methods->defect(out, self->plain, load, x));
    return submit_split_operator(out, &self->matrix, &(struct split_step){OPERATOR_RESIDUAL, load, x, NULL});
}

static int solve(struct level_vector out, const struct linear_operator *base, struct level_vector load, int load_case)
{
    return whole(base)->plain->methods->solve(out, whole(base)->plain, load, load_case);
}

static int coarsen(struct linear_operator **coarse, const struct linear_operator *base, const struct level_grid *grid,
                   const struct tiling *tiling, enum coarsening coarsening)
{
    (void)coarsening; /* only a split level can follow */
    TRY(whole(base)->plain->methods->coarsen(coarse, whole(base)->plain, grid, tiling, COARSEN_PLAIN));
    return split_operator_wrap(coarse, base);
}

static int restrict_coefficients(struct field *coarse, const struct linear_operator *base, const struct field *fine)
{
    const struct split_operator *self = whole(base);
    TRY(submit_split_labels(self->labels, fine, self->levels));
    return submit_split_cells(coarse, self->labels, fine, self->levels);
}

static int restrict_vector(struct level_vector coarse, const struct linear_operator *base, struct level_vector fine)
{
    const struct split_operator *self = whole(base);
    TRY(self->plain->methods->restrict_vector(coarse, self->plain, fine));
    return submit_split_restrict(coarse, self->labels, fine, self->levels);
}

static int prolong(struct level_vector fine, const struct linear_operator *base, struct level_vector coarse)
{
    const struct split_operator *self = whole(base);
    TRY(self->plain->methods->prolong(fine, self->plain, coarse));
    return submit_split_prolong(fine, self->labels, coarse, self->levels);
}

static void destroy(struct linear_operator *base)
{
    const struct split_operator *self = whole(base);
    field_destroy(self->matrix.links);
    field_destroy(self->labels);
    field_destroy(base->coefficients);
    operator_destroy(self->plain);
    free(base);
}

static void fill_dense_element(struct dense_element *dense, const struct element_matrix *matrix)
{
    dense->matrix = matrix;
    element_by_corners((float *)dense->at, sizeof dense->at[0] / sizeof(float), matrix);
}

static int bits_for(int copies)
{
    int bits = 0;
    while (1 << bits < copies)
        bits++;
    return bits;
}

static int create_fields(struct split_operator *self, const struct linear_operator *fine, int pieces)
{
    const struct stiffness_operator *plain = (const struct stiffness_operator *)self->plain;
    struct field *scale = self->plain->coefficients;
    struct shape labels = field_shape(scale);
    labels.components = label_components(self->levels);
    /* Labels stay with the fine slabs, also where this level is gathered. */
    TRY(field_create_tiled(&self->labels, field_context(scale),
                           tiling_coarsen(field_tiling(fine->coefficients), labels.planes), labels, ON_DEVICE));
    TRY(field_create_like(&self->base.coefficients, scale, cell_components(pieces), PRECISION_SINGLE));
    self->matrix = (struct split_matrix){.element = &self->element, .cells = self->base.coefficients, .scale = scale};
    if (self->base.direct)
        return STARCELL_OK;
    self->matrix.inverse_diagonal = plain->inverse;
    return field_create_like(&self->matrix.links, scale, link_components(self->levels.coarse_copies), PRECISION_SINGLE);
}

int split_operator_wrap(struct linear_operator **level, const struct linear_operator *fine)
{
    static const struct operator_methods methods = {.hold = hold,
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
    struct split_operator *made = malloc(sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for an operator");
    struct linear_operator *plain = *level;
    const struct room room = plain->direct ? (struct room){1, 1} : room_below(fine);
    *made = (struct split_operator){
        .base = {&methods, plain->grid, plain->components, room.copies - 1, NULL, plain->direct},
        .plain = plain,
        .levels = {plain->grid.dim, bits_for(1 + fine->further_copies), room.copies}};
    *level = &made->base;
    fill_dense_element(&made->element, ((const struct stiffness_operator *)plain)->matrix);
    return create_fields(made, fine, room.pieces);
}
