/* The operations of test_backends.c on a design's fields. */
#ifndef STARCELL_TESTS_CODELETS_DESIGN_OPERATIONS_H
#define STARCELL_TESTS_CODELETS_DESIGN_OPERATIONS_H

#include "codelets/design/density.h"
#include "codelets/design/filter.h"
#include "codelets/design/fold.h"
#include "codelets/design/level_set.h"
#include "codelets/design/thinness.h"
#include "codelets/geometry/balance.h"
#include "codelets/geometry/images.h"
#include "codelets/geometry/pins.h"
#include "codelets/vector/add.h"
#include "codelets/vector/metric.h"
#include "codelets/vector/pairs.h"
#include "tests/codelets/trial.h"

static inline struct field *new_result(struct trial *trial)
{
    return result(trial, voxel_field(trial));
}

static inline struct field *signed_field(struct trial *trial)
{
    struct field *field = voxel_field(trial);
    REQUIRE_OK(submit_vector_combine(field, 1, field, -1, voxel_field(trial), NULL));
    return field;
}

/* Many of its values lie on a bound. */
static inline struct design_point bounded_point(struct trial *trial)
{
    const struct design_point at = {voxel_field(trial), signed_field(trial)};
    REQUIRE_OK(submit_stretch(at.design, 0.5, 0.5, 1.5));
    return at;
}

static inline void vector_work(struct trial *trial)
{
    const struct design_point at = bounded_point(trial);
    struct field *u = result(trial, signed_field(trial)), *v = voxel_field(trial);
    REQUIRE_OK(submit_vector_combine(new_result(trial), 2, u, -3, v, &at));
    REQUIRE_OK(submit_vector_combine(u, -0.7, u, 0, NULL, NULL));
    REQUIRE_OK(submit_vector_products(new_reduction(trial, VECTOR_SUMS, 1), u, v, &at));
    REQUIRE_OK(submit_vector_products(new_reduction(trial, VECTOR_SUMS, 1), u, NULL, NULL));
    REQUIRE_OK(submit_vector_step(new_reduction(trial, VECTOR_SUMS, 1), new_result(trial), &at, 0.8, u));
    REQUIRE_OK(submit_add(
        u, u, field_on(trial, tiling_split(context_ranks(test_context()), trial->grid.n[0], 2), field_shape(u))));
}

/* More pairs than a HIP kernel takes at once, and in single precision few of them filled. */
static inline void pair_work(struct trial *trial)
{
    enum { PAIRS = 23 };
    const struct design_point from = bounded_point(trial), to = bounded_point(trial);
    const struct pairs pairs = {random_field(trial, PAIRS, PRECISION_SINGLE),
                                random_field(trial, PAIRS, PRECISION_SINGLE),
                                trial->precision == PRECISION_SINGLE ? 4 : PAIRS - 1, 2};
    struct pair_factors factors = {.scale = -1};
    for (int p = 0; p < PAIRS; p++)
        factors.factor[p] = p % 3 ? sin(p) : 0;
    struct field *u = result(trial, signed_field(trial));
    REQUIRE_OK(submit_pair_store(&pairs, &from, &to));
    REQUIRE_OK(submit_pair_products(new_sum(trial, 2 * PAIRS), &pairs, pairs.steps, u, &to));
    REQUIRE_OK(submit_pair_combine(new_result(trial), u, &pairs, pairs.changes, &factors, &to));
    REQUIRE_OK(submit_pair_combine(u, u, &pairs, pairs.steps, &factors, &to));
}

static inline void filters(struct trial *trial)
{
    const int dim = trial->grid.dim;
    const struct field *u = signed_field(trial), *design = voxel_field(trial);
    const struct filter tent = {.profile = FILTER_TENT, .width = {2.6, 1, 4}};
    const struct filter gaussian = {.profile = FILTER_GAUSSIAN, .width = {1.2, 2.5, 0.7}, .unbounded = true};
    const struct metric metric = {30, {3, dim == 3 ? MAX_METRIC_REACH : 0, 2}};
    REQUIRE_OK(submit_filter(new_result(trial), design, dim, &tent));
    REQUIRE_OK(submit_filter(new_result(trial), u, dim, &gaussian));
    REQUIRE_OK(submit_metric(new_result(trial), NULL, u, design, &metric));
    REQUIRE_OK(submit_metric(NULL, new_sum(trial, 1), u, design, &metric));
}

static inline void thinness_penalty(struct trial *trial)
{
    const struct thinness thinness = {{1.5, trial->grid.dim == 3 ? 1 : 0, 2}, 0.3, 5, 1, 0.6};
    const struct field *filtered = voxel_field(trial);
    struct field *tension = new_result(trial);
    REQUIRE_OK(submit_thinness(tension, filtered, thinness, new_sum(trial, 1)));
    REQUIRE_OK(submit_thinness_gradient(new_result(trial), filtered, tension, thinness, 0.4));
}

static inline void level_set_maps(struct trial *trial)
{
    const struct field *offset = voxel_field(trial), *level_set = signed_field(trial);
    const struct displacement unmasked = {level_set, NULL, NULL, 2, 0.1};
    const struct displacement masked = {level_set, signed_field(trial), signed_field(trial), 2, 0.1};
    const struct field *addend = voxel_field(trial), *by_density = voxel_field(trial);
    REQUIRE_OK(submit_displacement(new_result(trial), offset, &unmasked));
    REQUIRE_OK(submit_displacement(new_result(trial), offset, &masked));
    REQUIRE_OK(submit_displacement_chain(new_result(trial), offset, &masked));
    REQUIRE_OK(submit_ramp(new_result(trial), level_set));
    REQUIRE_OK(submit_ramp_chain(new_result(trial), addend, level_set, by_density, 0.2));
}

static inline void volume_and_pins(struct trial *trial)
{
    struct field *design = new_result(trial);
    const struct field *pins = signed_field(trial), *u = voxel_field(trial);
    const struct balance_point at = {design, pins, voxel_field(trial)};
    const struct balance_terms terms = {0.9, 0.3, -0.1, 0.2};
    REQUIRE_OK(submit_balance_sums(new_sum(trial, BALANCE_SUMS), u, at));
    REQUIRE_OK(submit_balance_combine(new_result(trial), u, terms, at));
    REQUIRE_OK(submit_balance_combine(design, design, terms, (struct balance_point){design, NULL, NULL}));
    REQUIRE_OK(submit_apply_pins(new_result(trial), pins, 0.5));
}

static inline void symmetries(struct trial *trial)
{
    const enum design_space space = trial->precision == PRECISION_SINGLE ? DESIGN_NODAL : DESIGN_ELEMENT;
    const struct field *oblong = voxel_field(trial);
    REQUIRE_OK(submit_mirror_mean(new_result(trial), oblong, space, false));
    trial->grid.n[1] = trial->grid.n[trial->grid.dim - 1] = trial->grid.n[0];
    const struct field *cube = voxel_field(trial);
    struct field *mean = new_result(trial), *transposed = new_result(trial);
    struct field *band =
        field_on(trial, tiling_copy(field_tiling(cube)), transpose_band_shape(test_context(), field_shape(cube)));
    REQUIRE_OK(submit_transpose(new_result(trial), cube, band));
    REQUIRE_OK(submit_mirror_mean(mean, cube, space, true));
    REQUIRE_OK(submit_transpose(transposed, mean, NULL));
    REQUIRE_OK(submit_exchange_mean(mean, transposed));
}

static inline void reflections(struct trial *trial)
{
    trial->reflects = true;
    filters(trial);
    thinness_penalty(trial);
    const struct field *level_set = signed_field(trial), *addend = voxel_field(trial), *by_density = voxel_field(trial);
    REQUIRE_OK(submit_ramp(new_result(trial), level_set));
    REQUIRE_OK(submit_ramp_chain(new_result(trial), addend, level_set, by_density, 0.2));
    trial->grid.n[1] = trial->grid.n[trial->grid.dim - 1];
    const struct field *square = voxel_field(trial);
    REQUIRE_OK(submit_mirror_mean(new_result(trial), square, DESIGN_ELEMENT, true));
}

static inline void folding(struct trial *trial)
{
    for (int axis = 0; axis < trial->grid.dim; axis++)
        trial->grid.n[axis] += trial->grid.n[axis] % 2;
    struct field *whole = new_result(trial);
    trial->grid = octant_of(trial->grid);
    struct field *octant = new_result(trial);
    REQUIRE_OK(submit_fold(octant, whole));
    REQUIRE_OK(submit_unfold(whole, voxel_field(trial), 0.125));
    for (int axis = 0; axis < trial->grid.dim; axis++)
        trial->grid.n[axis]--;
    struct field *bare = new_result(trial);
    REQUIRE_OK(submit_reframe(bare, octant));
    const struct field *other = voxel_field(trial);
    for (int axis = 0; axis < trial->grid.dim; axis++)
        trial->grid.n[axis]++;
    REQUIRE_OK(submit_reframe(new_result(trial), other));
}

#endif
