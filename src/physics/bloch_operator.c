#include "physics/bloch_operator.h"

#include "codelets/bloch/seam.h"
#include "physics/stiffness_operator.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <math.h>
#include <stdlib.h>

/* A few times the periodic operator's own bound. */
static const double MOST_ADDED_BOUND = 20;

struct bloch_operator {
    struct linear_operator base;
    struct linear_operator *plain;
    struct bloch_wave wave;
    struct corner_matrix elements[MAX_TERMS];
    /* Along an axis with a single point the periodic operator has no stiffness, but a wave with a phase does. This
     * bounds what that adds to D^-1 K. Where it dominates, the level is idle, since the smoother above needs no help.
     */
    double added_bound;
    bool is_idle;
};

struct bloch_wave bloch_wave_of(int dim, const double phases[3])
{
    const double stored[3] = {phases[0], dim == 3 ? phases[1] : 0, phases[dim - 1]};
    struct bloch_wave wave = {.dim = dim, .turns = {stored[0] != 0, stored[1] != 0, stored[2] != 0}};
    for (int cell = 0; cell < NEIGHBOURS; cell++) {
        const struct node away = neighbour_of((struct node){{0}}, cell, 3);
        const double phase = away.at[0] * stored[0] + away.at[1] * stored[1] + away.at[2] * stored[2];
        wave.factors[cell] = (struct complex_number){cos(M_PI * phase), phase == round(phase) ? 0 : sin(M_PI * phase)};
    }
    return wave;
}

static const struct bloch_operator *whole(const struct linear_operator *base)
{
    return (const struct bloch_operator *)base;
}

static struct level_vector part_of(struct level_vector vector, int part)
{
    return (struct level_vector){part == 0 ? vector.nodes : vector.copies, NULL};
}

static int mend(struct level_vector out, const struct bloch_operator *self, const struct seam_step *step)
{
    return submit_seam_operator(out, &self->wave, self->elements, self->base.coefficients, step);
}

static struct jacobi_step step_for(const struct bloch_operator *self, double root)
{
    return stiffness_jacobi_step((const struct stiffness_operator *)self->plain, root);
}

int submit_bloch_product(struct level_vector out, const struct linear_operator *matrix, struct level_vector x)
{
    const struct linear_operator *plain = whole(matrix)->plain;
    for (int part = 0; part <= matrix->further_copies; part++)
        TRY(plain->methods->apply(part_of(out, part).nodes, plain, part_of(x, part).nodes, NULL));
    return mend(out, whole(matrix), &(struct seam_step){OPERATOR_PRODUCT, x, NULL});
}

static int hold(struct level_vector x, const struct linear_operator *base, int load_case)
{
    return whole(base)->plain->methods->hold(x, whole(base)->plain, load_case);
}

static int prepare(const struct linear_operator *base)
{
    return whole(base)->plain->methods->prepare(whole(base)->plain);
}

static double eigenvalue_bound(const struct linear_operator *base)
{
    const struct bloch_operator *self = whole(base);
    return pow(sqrt(self->plain->methods->eigenvalue_bound(self->plain)) + sqrt(self->added_bound), 2);
}

static int smooth(struct level_vector out, const struct linear_operator *base, struct level_vector load,
                  struct level_vector x, double root, const struct reduction *sum)
{
    const struct bloch_operator *self = whole(base);
    const struct jacobi_step step = step_for(self, root);
    for (int part = 0; part <= base->further_copies; part++)
        TRY(self->plain->methods->smooth(part_of(out, part), self->plain, part_of(load, part), part_of(x, part), root,
                                         sum));
    return mend(out, self, &(struct seam_step){OPERATOR_SMOOTH, x, &step});
}

static int presmooth(struct level_vector out, const struct linear_operator *base, struct level_vector load,
                     const double roots[2])
{
    const struct bloch_operator *self = whole(base);
    const struct jacobi_step steps[] = {step_for(self, roots[0]), step_for(self, roots[1])};
    for (int part = 0; part <= base->further_copies; part++)
        TRY(self->plain->methods->presmooth(part_of(out, part), self->plain, part_of(load, part), roots));
    return mend(out, self, &(struct seam_step){OPERATOR_PRESMOOTH, load, steps});
}

static int defect(struct level_vector out, const struct linear_operator *base, struct level_vector load,
                  struct level_vector x)
{
    const struct bloch_operator *self = whole(base);
    for (int part = 0; part <= base->further_copies; part++)
        TRY(self->plain->methods->defect(part_of(out, part), self->plain, part_of(load, part), part_of(x, part)));
    return mend(out, self, &(struct seam_step){OPERATOR_RESIDUAL, x, NULL});
}

static int solve(struct level_vector out, const struct linear_operator *base, struct level_vector load, int load_case)
{
    const struct linear_operator *plain = whole(base)->plain;
    for (int part = 0; part <= base->further_copies; part++)
        TRY(plain->methods->solve(part_of(out, part), plain, part_of(load, part), load_case));
    return STARCELL_OK;
}

static int restrict_coefficients(struct field *coarse, const struct linear_operator *base, const struct field *fine)
{
    return whole(base)->plain->methods->restrict_coefficients(coarse, whole(base)->plain, fine);
}

static int restrict_vector(struct level_vector coarse, const struct linear_operator *base, struct level_vector fine)
{
    const struct bloch_operator *self = whole(base);
    for (int part = 0; part <= base->further_copies; part++)
        TRY(self->plain->methods->restrict_vector(part_of(coarse, part), self->plain, part_of(fine, part)));
    return submit_seam_restrict(coarse, &self->wave, fine);
}

static int prolong(struct level_vector fine, const struct linear_operator *base, struct level_vector coarse)
{
    const struct bloch_operator *self = whole(base);
    if (self->is_idle)
        return STARCELL_OK;
    for (int part = 0; part <= base->further_copies; part++)
        TRY(self->plain->methods->prolong(part_of(fine, part), self->plain, part_of(coarse, part)));
    return submit_seam_prolong(fine, &self->wave, coarse);
}

static void destroy(struct linear_operator *base)
{
    operator_destroy(whole(base)->plain);
    free(base);
}

static int coarsen(struct linear_operator **coarse, const struct linear_operator *base, const struct level_grid *grid,
                   const struct tiling *tiling, enum coarsening coarsening);

static double added_bound_of(const struct stiffness_operator *plain, const struct bloch_wave *wave)
{
    const struct element *element = &plain->element;
    const struct grid grid = {.dim = wave->dim};
    const double solid = element->law.divergence + element->law.transposed + element->law.gradient,
                 most = element->most_dilatation;
    double squared_slope = 0, volume = 1, least = INFINITY;
    for (int axis = 0; axis < grid.dim; axis++) {
        const int stored = storage_axis(&grid, axis);
        if (element->grid.points[axis] == 1)
            squared_slope += 2 * (1 - wave->factors[cell_number(stored == 0, stored == 1, stored == 2)].re) /
                             pow(element->grid.spacing[axis], 2);
        volume *= element->grid.spacing[axis];
        least = fmin(least, plain->diagonal.component[axis] * (1 << grid.dim));
    }
    const double modulus = fmax(solid, (solid + most) / (1 + plain->dilatation_weight * most));
    return squared_slope > 0 ? modulus * squared_slope * volume / least : 0;
}

/* Of the whole voxel, whatever the number of points. */
static void fill_elements(struct bloch_operator *self, struct element element)
{
    for (int axis = 0; axis < element.grid.dim; axis++)
        element.grid.points[axis] = 2;
    for (int term = 0; term < element_terms(&element); term++) {
        const struct element_matrix matrix =
            term == TERM_SOLID ? element_matrix_of(&element) : element_dilatation_of(&element);
        element_by_corners((float *)self->elements[term].at, COUNT_OF(self->elements[term].at[0]), &matrix);
    }
}

/* Takes over the stiffness operator in `level`, and puts itself there. */
static int wrap(struct linear_operator **level, const struct bloch_wave *wave, int further_copies)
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
    struct bloch_operator *made = malloc(sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for an operator");
    const struct stiffness_operator *plain = (const struct stiffness_operator *)*level;
    *made = (struct bloch_operator){.base = plain->base, .plain = *level, .wave = *wave};
    made->base.methods = &methods;
    made->base.further_copies = further_copies;
    made->is_idle = added_bound_of(plain, wave) > MOST_ADDED_BOUND;
    if (made->is_idle)
        made->wave = bloch_wave_of(wave->dim, (const double[3]){0});
    made->added_bound = added_bound_of(plain, &made->wave);
    fill_elements(made, plain->element);
    *level = &made->base;
    return STARCELL_OK;
}

static int coarsen(struct linear_operator **coarse, const struct linear_operator *base, const struct level_grid *grid,
                   const struct tiling *tiling, enum coarsening coarsening)
{
    TRY(whole(base)->plain->methods->coarsen(coarse, whole(base)->plain, grid, tiling, coarsening));
    return wrap(coarse, &whole(base)->wave, base->further_copies);
}

int bloch_operator_create(struct linear_operator **matrix, const struct element *element, const struct field *scale,
                          const struct bloch_wave *wave)
{
    bool is_complex = false;
    for (int cell = 0; cell < NEIGHBOURS; cell++)
        is_complex = is_complex || wave->factors[cell].im != 0;
    struct stiffness_operator *plain = NULL;
    const int status = stiffness_operator_create(&plain, element, scale);
    *matrix = (struct linear_operator *)plain;
    TRY(status);
    TRY(submit_copy(plain->base.coefficients, scale));
    return wrap(matrix, wave, is_complex);
}
