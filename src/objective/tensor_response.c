/* The response F(C) and its derivatives, as tasks per load case. With w_a the states and A = dF/dC,
 *
 *     g_a = w_a' K0 (sum_b A_ab w_b) / V                 dF/drho = s' sum_a g_a
 *
 * so the adjoints are sums of states and take no solve. A product takes one solve per load case. */
#include "objective/response.h"

#include "base/clock.h"
#include "base/error.h"
#include "codelets/hessian_accumulate/hessian_accumulate.h"
#include "codelets/sensitivity/sensitivity.h"
#include "codelets/simp_derivative/simp_derivative.h"
#include "objective/misfit.h"
#include "runtime/task/task.h"

#include <math.h>
#include <stdlib.h>

struct tensor_response {
    struct response response;
    struct response_basis basis;
    struct misfit *misfit;
    int size;                                 /* of C */
    struct voigt_matrix tensor, slope;        /* C and A at the density last evaluated */
    struct field *sensitivities[MAX_STRAINS]; /* g_a; only the first, unless they are kept for products */
    bool keeps_sensitivities, has_sensitivities;
};

static int evaluate(struct response *response, struct evaluation *result)
{
    struct tensor_response *self = (struct tensor_response *)response;
    const struct cell *cell = self->basis.cell;
    self->tensor = result->tensors[self->basis.physics];
    self->has_sensitivities = false;
    misfit_set_slack(self->misfit, self->basis.terms->slack);
    result->misfit += misfit_value(self->misfit, &self->tensor, &self->slope);
    /* The error in C_ab is the energy product of the errors of two states, and at most the root of their own two. */
    double error = 0;
    for (int a = 0; a < self->size; a++)
        for (int b = 0; b < self->size; b++)
            error += fabs(self->slope.at[a][b]) * sqrt(cell_error(cell, a) * cell_error(cell, b));
    result->objective_error += error * self->basis.unit;
    return STARCELL_OK;
}

/* A derivative with respect to C, as one with respect to the sums of s q_ab that the kernels form. */
static struct voigt_matrix per_voxel(const struct tensor_response *self, struct voigt_matrix derivative)
{
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            derivative.at[a][b] =
                cell_couples(self->basis.cell, a, b) ? derivative.at[a][b] * self->basis.unit / self->basis.voxels : 0;
    return derivative;
}

/* Without an accumulator it only makes sure of the kept sensitivities. */
static int add_gradient(struct response *response, struct accumulator *accumulator)
{
    struct tensor_response *self = (struct tensor_response *)response;
    struct context *context = field_context(self->basis.simp.scale);
    const struct states *states = cell_states(self->basis.cell);
    const struct voigt_matrix adjoint = per_voxel(self, self->slope);
    for (int a = 0; a < states->count; a++) {
        struct field *sensitivity = self->sensitivities[self->keeps_sensitivities ? a : 0];
        tasks_set_load_case(context, a);
        if (!self->has_sensitivities)
            TRY(submit_sensitivity(sensitivity, states, a, &adjoint));
        if (!accumulator)
            continue;
        TRY(submit_simp_derivative(accumulator->sum, self->basis.simp.slope, sensitivity, !accumulator->has_terms));
        accumulator->has_terms = true;
    }
    tasks_set_load_case(context, NO_LOAD_CASE);
    self->has_sensitivities = self->keeps_sensitivities;
    return STARCELL_OK;
}

struct product {
    const struct tensor_response *self;
    struct product_request *request;
    struct voigt_matrix adjoint, adjoint_change; /* A and dA */
};

static int accumulate_load_case(int a, const struct field *state_change, void *closure)
{
    const struct product *product = closure;
    const struct response_basis *basis = &product->self->basis;
    struct accumulator *accumulator = &product->request->accumulator;
    const struct hessian_terms terms = {.first = !accumulator->has_terms,
                                        .adjoint = &product->adjoint,
                                        .adjoint_change = &product->adjoint_change,
                                        .state_change = state_change,
                                        .sensitivity = product->self->sensitivities[a],
                                        .slope = basis->simp.slope,
                                        .curvature = basis->simp.curvature,
                                        .direction = product->request->direction};
    accumulator->has_terms = true;
    return submit_hessian_accumulate(accumulator->sum, cell_states(basis->cell), a, &terms);
}

static int add_product(struct response *response, struct product_request *request)
{
    const struct tensor_response *self = (struct tensor_response *)response;
    struct cell *cell = self->basis.cell;
    struct voigt_matrix tensor_change, slope_change;
    TRY(submit_cell_tensor(cell, request->scale_change.field));
    TRY(add_gradient(response, NULL));
    TRY(cell_read_tensor(cell, &tensor_change));
    tensor_change = matrix_scaled(self->basis.unit, &tensor_change);
    misfit_curvature(self->misfit, &self->tensor, &tensor_change, &slope_change);

    struct product product = {self, request, per_voxel(self, self->slope), per_voxel(self, slope_change)};
    struct solve_report solves;
    const double start = clock_seconds();
    TRY(cell_solve_changes(cell, request->scale_change, request->tolerance, accumulate_load_case, &product, &solves));
    request->solve_seconds += clock_seconds() - start;
    solve_report_add(&request->solves, &solves);
    return STARCELL_OK;
}

static void destroy(struct response *response)
{
    struct tensor_response *self = (struct tensor_response *)response;
    for (int a = 0; a < MAX_STRAINS; a++)
        field_destroy(self->sensitivities[a]);
    misfit_destroy(self->misfit);
    free(self);
}

int tensor_response_create(struct response **response, const struct response_basis *basis, const struct target *target,
                           bool products)
{
    struct tensor_response *self = malloc(sizeof *self);
    *response = (struct response *)self;
    if (!self)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a response");
    *self = (struct tensor_response){.response = {evaluate, add_gradient, add_product, destroy},
                                     .basis = *basis,
                                     .size = tensor_size(target->dim, basis->physics),
                                     .keeps_sensitivities = products};
    for (int a = 0; a < (products ? cell_states(basis->cell)->count : 1); a++)
        TRY(field_create_like(&self->sensitivities[a], basis->simp.scale, 1, PRECISION_DOUBLE));
    return misfit_create(&self->misfit, target, basis->physics);
}
