/* The operations of test_backends for peak stress and buckling. */
#ifndef STARCELL_TESTS_CODELETS_STRENGTH_OPERATIONS_H
#define STARCELL_TESTS_CODELETS_STRENGTH_OPERATIONS_H

#include "codelets/bloch/mode.h"
#include "codelets/bloch/seam.h"
#include "codelets/bloch/stress_stiffness.h"
#include "codelets/operator/local_values.h"
#include "codelets/strength/peak.h"
#include "codelets/strength/stress_norm.h"
#include "codelets/vector/linear.h"
#include "physics/bloch_operator.h"
#include "tests/codelets/trial.h"

static inline void linear_algebra(struct trial *trial)
{
    struct field *terms[] = {vector_field(trial, trial->precision), vector_field(trial, trial->precision),
                             vector_field(trial, trial->precision)};
    REQUIRE_OK(submit_inner_products(new_sum(trial, 3), terms[0], (const struct field *[]){terms[2], NULL, terms[0]}));
    REQUIRE_OK(submit_combination(result(trial, terms[1]), terms, (const double[]){0.3, 2, -1}, 3));
    if (trial->grid.dim == 2)
        REQUIRE_OK(submit_combination(result(trial, vector_field(trial, PRECISION_SINGLE)), terms,
                                      (const double[]){0, 2, 1}, 3));
}

static inline struct local_arguments strained_solid(const struct trial *trial)
{
    const int dim = trial->grid.dim;
    const struct element element = {
        {dim, {2, 2, 2}, {1, 0.8, 1.25}, false}, trial->element.type, linear_law_of(LAW_ELASTIC, dim, 0.3), 0};
    struct local_arguments local = {.law = {.dim = dim, .plane_stress = dim == 2, .unit = 1, .lambda = 0.4, .mu = 0.3},
                                    .shares = {1},
                                    .mean_gradient = {{0.5, 0.1}, {0.1, -0.2}}};
    element_mean_gradients(&element, local.slopes);
    return local;
}

static inline void solid_quantities(struct trial *trial)
{
    struct local_arguments local = strained_solid(trial);
    const struct local_sources sources = {.scale = voxel_field(trial),
                                          .input = voxel_field(trial),
                                          .displacements = {vector_field(trial, trial->precision)}};
    for (local.quantity = LOCAL_SOLID_VON_MISES; local.quantity <= LOCAL_SOLID_STRESS; local.quantity++)
        REQUIRE_OK(submit_local_values(
            result(trial, random_field(trial, local_components(local.quantity), PRECISION_SINGLE)), &sources, &local));
}

static inline void peak_search(struct trial *trial)
{
    const struct field *stress = random_field(trial, 1, PRECISION_SINGLE), *shares = voxel_field(trial);
    const struct surface_arguments surface = {trial->grid.dim, trial->element.type == ELEMENT_Q1 &&
                                                                   trial->precision == PRECISION_DOUBLE};
    REQUIRE_OK(submit_surface_stress(result(trial, random_field(trial, 1, PRECISION_SINGLE)), stress, shares, surface));
    REQUIRE_OK(submit_stress_census(new_reduction(trial, CENSUS_SUMS, CENSUS_MAXIMA), stress, shares,
                                    (struct census_arguments){NO_PHASE, 0.1, 0.05}));
}

static inline void stress_norms(struct trial *trial)
{
    const struct norm_arguments norm = {strained_solid(trial), 0.1, 4, 2, 0.2};
    const struct norm_derivatives derivatives = {
        result(trial, random_field(trial, TENSOR_COMPONENTS, trial->precision)), result(trial, voxel_field(trial))};
    REQUIRE_OK(submit_stress_norm(new_sum(trial, NORM_SUMS), voxel_field(trial), vector_field(trial, trial->precision),
                                  &norm, &derivatives));
    REQUIRE_OK(
        submit_adjoint_load(result(trial, vector_field(trial, trial->precision)), derivatives.by_strain, &norm.local));
}

/* The trial's precision chooses between a complex and a real wave. */
static inline struct bloch_wave some_wave(const struct trial *trial)
{
    return bloch_wave_of(trial->grid.dim, trial->precision == PRECISION_DOUBLE ? (const double[]){0.3, -0.5, 1}
                                                                               : (const double[]){0, 1, 0});
}

static inline struct level_vector wave_vector(struct trial *trial, bool is_result)
{
    struct field *parts[WAVE_PARTS] = {NULL};
    for (int part = 0; part < (trial->precision == PRECISION_DOUBLE ? 2 : 1); part++) {
        parts[part] = vector_field(trial, PRECISION_SINGLE);
        if (is_result)
            result(trial, parts[part]);
    }
    return (struct level_vector){parts[0], parts[1]};
}

static inline void seams(struct trial *trial)
{
    static struct corner_matrix elements[MAX_TERMS];
    const struct bloch_wave wave = some_wave(trial);
    const struct field *scale = random_field(trial, MAX_TERMS, PRECISION_SINGLE),
                       *inverse = random_field(trial, 1, PRECISION_SINGLE);
    const struct jacobi_step steps[] = {{inverse, {0.3, 0.4, 0.5}}, {inverse, {0.6, 0.2, 0.1}}};
    const struct level_vector x = wave_vector(trial, false);
    for (int term = 0; term < MAX_TERMS; term++)
        element_by_corners((float *)elements[term].at, COUNT_OF(elements[term].at[0]), &trial->terms[term]);
    for (enum operator_mode mode = OPERATOR_PRODUCT; mode <= OPERATOR_SMOOTH; mode++)
        REQUIRE_OK(submit_seam_operator(wave_vector(trial, true), &wave, elements, scale,
                                        &(struct seam_step){mode, x, mode >= OPERATOR_PRESMOOTH ? steps : NULL}));
    struct grid grid = trial->grid;
    struct field *parts[WAVE_PARTS] = {NULL};
    for (int axis = 0; axis < grid.dim; axis++)
        grid.n[axis] = grid.n[axis] < 4 ? grid.n[axis] : (grid.n[axis] + 1) / 2;
    for (int part = 0; part < 1 + (x.copies != NULL); part++)
        parts[part] = result(trial, field_on(trial, tiling_coarsen(field_tiling(x.nodes), grid.n[0]),
                                             grid_shape(&grid, grid.dim, PRECISION_SINGLE)));
    REQUIRE_OK(submit_seam_restrict((struct level_vector){parts[0], parts[1]}, &wave, x));
    REQUIRE_OK(submit_seam_prolong(wave_vector(trial, true), &wave, (struct level_vector){parts[0], parts[1]}));
}

static inline void stress_stiffness(struct trial *trial)
{
    const int dim = trial->grid.dim;
    const struct bloch_wave wave = some_wave(trial);
    struct field *stencil = result(trial, random_field(trial, neighbour_count(dim), PRECISION_SINGLE));
    REQUIRE_OK(submit_stencil_assembly(stencil, random_field(trial, TENSOR_COMPONENTS, PRECISION_SINGLE), dim,
                                       (const double[]){1, 0.8, 1.25}));
    const struct level_vector x = wave_vector(trial, false);
    REQUIRE_OK(submit_stress_stiffness(wave_vector(trial, true), stencil, &wave, x));
}

static inline void mode_ends(struct trial *trial)
{
    const struct mode_arguments mode = {some_wave(trial), {{0.1, 0, 0.2}, {0, 0, -0.3}}};
    const struct level_vector x = wave_vector(trial, false);
    const struct field *voxels = voxel_field(trial);
    REQUIRE_OK(submit_random_forces(result(trial, vector_field(trial, PRECISION_SINGLE)), voxels, 1));
    REQUIRE_OK(submit_mode_values(result(trial, random_field(trial, 3, PRECISION_SINGLE)), x, voxels, &mode));
}

#endif
