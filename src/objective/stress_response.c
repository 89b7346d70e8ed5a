/* The response to the peak stress, which it estimates by the norm N of stress_norm.h over all loads. The state w of a
 * load is a sum of the basis states w_a, whose shares follow from the compliance S. With j the derivative of log N by
 * w,
 *
 *     K v = j          d log N / ds = (its explicit derivative) - (v + sum_ab S_ab (j . w_a) w_b / V)' K0 w
 *
 * so each load takes one solve. The sum is there because the mean stress is given, and not the mean strain. */
#include "objective/response.h"

#include "codelets/sensitivity/sensitivity.h"
#include "codelets/simp_derivative/simp_derivative.h"
#include "codelets/strength/stress_norm.h"
#include "codelets/vector/linear.h"
#include "objective/stress_term.h"
#include "physics/local_fields.h"
#include "runtime/task/task.h"

#include <stdlib.h>

enum { LOAD_STATE, ADJOINT };

struct stress_response {
    struct response response;
    struct response_basis basis;
    const struct target *target;
    struct voigt_matrix stiffness; /* at the density last evaluated, in the cell's unit; and so are the next two */
    double sum, slope;             /* N^p, and the derivative of the term by log N */

    /* Shaped like the basis states, for the sensitivity. Its first two are a load's state and that state's adjoint. */
    struct states pair;
    struct field *solutions[MAX_STRESSES]; /* v, from which the next solve starts */
    bool has_solutions;
    struct norm_derivatives derivatives;
    struct reduction sums, works;
};

static int dim_of(const struct stress_response *self)
{
    return self->target->dim;
}

static double stress_power(const struct stress_response *self)
{
    return self->basis.terms->stress.power;
}

/* A design's usual peak over its norm, which serves until a part has been measured. */
static double usual_peak(double power)
{
    return 1.4 + 8 / power;
}

/* Writes the periodic part of that load's state. Stresses count in multiples of the largest load. */
static int submit_state(const struct stress_response *self, int load, struct norm_arguments *norm)
{
    const struct states *states = cell_states(self->basis.cell);
    const struct material *material = self->basis.terms->material;
    const double power = stress_power(self), exponent = material->simp_exponent;
    const double size = loading_size(&self->target->loading);
    double stress[MAX_STRAINS];
    for (int a = 0; a < MAX_STRAINS; a++)
        stress[a] = self->target->loading.stresses.at[load][a] / size;
    const struct local_load strain = load_of_stress(dim_of(self), &self->stiffness, stress);
    /* The weight is the squared density under a linear law. A steeper law strains grey voxels far more than it stresses
     * them, and needs a lower weight for them to fade. */
    *norm = (struct norm_arguments){.local = local_arguments_of(material, self->basis.cell, ELASTICITY, strain.strain),
                                    .factor = 1 / self->basis.voxels,
                                    .stress_power = power,
                                    .weight_power = (2 + power * (exponent - 1) / 4) / exponent,
                                    .void_ratio = material->void_ratio};
    norm->local.law.unit = 1;
    return submit_combination(self->pair.displacement[LOAD_STATE], states->displacement, strain.strain, states->count);
}

static int sum_norm(const struct stress_response *self, const struct norm_arguments *norm,
                    const struct norm_derivatives *derivatives, double sums[NORM_SUMS])
{
    TRY(submit_stress_norm(&self->sums, self->basis.simp.scale, self->pair.displacement[LOAD_STATE], norm,
                           derivatives));
    TRY(submit_reduction(&self->sums));
    return reduction_read(&self->sums, sums);
}

static int evaluate(struct response *response, struct evaluation *result)
{
    struct stress_response *self = (struct stress_response *)response;
    const struct loading *loading = &self->target->loading;
    self->stiffness = matrix_scaled(1 / self->basis.unit, &result->stiffness);
    self->sum = 1e-30; /* for an empty cell */
    for (int load = 0; load < loading->stresses.count; load++) {
        struct norm_arguments norm;
        double sums[NORM_SUMS];
        TRY(submit_state(self, load, &norm));
        TRY(sum_norm(self, &norm, NULL, sums));
        self->sum += sums[NORM_SUM];
    }
    result->peak_stress = usual_peak(stress_power(self)) * exp(self->basis.terms->peak_defect) * loading_size(loading) *
                          pow(self->sum, 1 / stress_power(self));
    self->slope = add_stress_term(result, self->target, self->basis.terms->stress.insists);
    result->objective_error += self->slope * result->solves.relative_residual;
    return STARCELL_OK;
}

static struct affine_modes affine_part(const struct states *states, const double shares[MAX_STRAINS])
{
    struct affine_modes sum = {{{0}}};
    for (int a = 0; a < states->count; a++)
        for (int k = 0; k < 9; k++)
            sum.at[k / 3][k % 3] += shares[a] * states->strain[a].at[k / 3][k % 3];
    return sum;
}

/* With the adjoint load in the pair's second field, which the whole adjoint then replaces. */
static int solve_adjoint(struct stress_response *self, int load, const double sums[NORM_SUMS],
                         double shares[MAX_STRAINS], struct accumulator *accumulator)
{
    const struct states *states = cell_states(self->basis.cell);
    struct field *adjoint = self->pair.displacement[ADJOINT], *terms[MAX_STRAINS + 1];
    struct solve solve = {.x = self->solutions[load],
                          .warm = self->has_solutions,
                          .load.stored = adjoint,
                          .unassembled = sqrt(sums[NORM_SQUARES]),
                          .tolerance = self->basis.terms->tolerance};
    struct solve_report report;
    double works[MAX_STRAINS] = {0}, factors[MAX_STRAINS + 1];
    TRY(submit_inner_products(&self->works, adjoint, (const struct field *const *)states->displacement));
    TRY(submit_reduction(&self->works));
    TRY(cell_solve_load(self->basis.cell, &solve, &report));
    TRY(reduction_read(&self->works, works));
    accumulator->cg_iterations += report.cg_iterations;
    for (int a = 0; a < states->count; a++) {
        int i, j;
        voigt_axes(dim_of(self), a, &i, &j);
        works[a] = cell_couples(self->basis.cell, 0, a)
                       ? (works[a] + sums[NORM_MEAN + tensor_component(i, j)]) / self->basis.voxels
                       : 0;
    }
    const struct local_load strain = load_of_stress(dim_of(self), &self->stiffness, works);
    for (int a = 0; a < states->count; a++) {
        terms[a] = states->displacement[a];
        factors[a] = shares[a] = strain.strain[a];
    }
    terms[states->count] = self->solutions[load];
    factors[states->count] = 1;
    return submit_combination(adjoint, terms, factors, states->count + 1);
}

static int accumulate(const struct stress_response *self, struct accumulator *accumulator)
{
    const bool first = !accumulator->has_terms;
    accumulator->has_terms = true;
    return submit_simp_derivative(accumulator->sum, self->basis.simp.slope, self->derivatives.by_scale, first);
}

static int add_load_gradient(struct stress_response *self, int load, struct accumulator *accumulator)
{
    const struct states *states = cell_states(self->basis.cell);
    struct field *by_scale = self->derivatives.by_scale;
    struct norm_arguments norm;
    double sums[NORM_SUMS], shares[MAX_STRAINS];
    TRY(submit_state(self, load, &norm));
    norm.factor /= norm.stress_power * self->sum;
    TRY(sum_norm(self, &norm, &self->derivatives, sums));
    TRY(submit_combination(by_scale, &by_scale, &self->slope, 1));
    TRY(accumulate(self, accumulator));
    TRY(submit_adjoint_load(self->pair.displacement[ADJOINT], self->derivatives.by_strain, &norm.local));
    TRY(solve_adjoint(self, load, sums, shares, accumulator));
    /* Kernels get these two with their arguments, so earlier tasks keep theirs. */
    self->pair.strain[LOAD_STATE] = affine_part(states, norm.local.shares);
    self->pair.strain[ADJOINT] = affine_part(states, shares);
    TRY(submit_sensitivity(by_scale, &self->pair, LOAD_STATE,
                           &(struct voigt_matrix){.at[LOAD_STATE][ADJOINT] = -self->slope}));
    return accumulate(self, accumulator);
}

static int add_gradients(struct response *response, struct accumulator *accumulator)
{
    struct stress_response *self = (struct stress_response *)response;
    if (self->slope == 0)
        return STARCELL_OK;
    for (int load = 0; load < self->target->loading.stresses.count; load++)
        TRY(add_load_gradient(self, load, accumulator));
    self->has_solutions = true;
    return STARCELL_OK;
}

static void destroy(struct response *response)
{
    struct stress_response *self = (struct stress_response *)response;
    reduction_destroy(&self->works);
    reduction_destroy(&self->sums);
    field_destroy(self->derivatives.by_scale);
    field_destroy(self->derivatives.by_strain);
    for (int load = 0; load < MAX_STRESSES; load++)
        field_destroy(self->solutions[load]);
    field_destroy(self->pair.displacement[LOAD_STATE]);
    field_destroy(self->pair.displacement[ADJOINT]);
    free(self);
}

int stress_response_create(struct response **response, const struct response_basis *basis, const struct target *target)
{
    struct stress_response *self = malloc(sizeof *self);
    *response = (struct response *)self;
    if (!self)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a response");
    const struct states *states = cell_states(basis->cell);
    const struct field *model = states->displacement[0];
    const struct shape shape = field_shape(model);
    *self = (struct stress_response){.response = {evaluate, add_gradients, NULL, destroy},
                                     .basis = *basis,
                                     .target = target,
                                     .pair = {.element = states->element, .count = states->count}};
    for (int a = 0; a < states->count; a++)
        if (a <= ADJOINT)
            TRY(field_create_like(&self->pair.displacement[a], model, shape.components, shape.precision));
        else
            self->pair.displacement[a] = self->pair.displacement[LOAD_STATE];
    for (int load = 0; load < target->loading.stresses.count; load++)
        TRY(field_create_like(&self->solutions[load], model, shape.components, shape.precision));
    TRY(field_create_like(&self->derivatives.by_strain, model, TENSOR_COMPONENTS, shape.precision));
    TRY(field_create_like(&self->derivatives.by_scale, model, 1, PRECISION_DOUBLE));
    TRY(reduction_create(&self->sums, model, NORM_SUMS, 0));
    return reduction_create(&self->works, model, states->count, 0);
}
