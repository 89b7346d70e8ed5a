/* Every codelet with a HIP implementation against its CPU implementation, and the CPU's instruction sets and tilings
 * against each other, on random fields. */
#include "base/error.h"
#include "codelets/design/phase_map.h"
#include "codelets/design/projection.h"
#include "codelets/design/simp.h"
#include "codelets/hessian_accumulate/hessian_accumulate.h"
#include "codelets/multigrid/bottom.h"
#include "codelets/multigrid/hold.h"
#include "codelets/multigrid/transfer.h"
#include "codelets/operator/corner_sum.h"
#include "codelets/operator/effective_tensor.h"
#include "codelets/operator/local_values.h"
#include "codelets/operator/turn.h"
#include "codelets/sensitivity/sensitivity.h"
#include "codelets/simd/isa.h"
#include "codelets/simp_derivative/simp_derivative.h"
#include "codelets/split/split.h"
#include "codelets/vector/cg.h"
#include "codelets/vector/linear.h"
#include "physics/element.h"
#include "runtime/context.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"
#include "tests/codelets/design_operations.h"
#include "tests/codelets/strength_operations.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct stiffness random_stiffness(struct trial *trial, enum precision precision)
{
    return (struct stiffness){trial->terms, random_field(trial, 1 + trial->has_two_terms, precision)};
}

static void set_element(struct trial *trial, enum element_type type, enum voxel_law law)
{
    const int dim = trial->grid.dim;
    const struct element element = {{dim, {2, 2, 2}, {1, 1.2, 0.9}, false}, type, linear_law_of(law, dim, 0.3), 0};
    trial->terms[TERM_SOLID] = trial->element = element_matrix_of(&element);
    trial->terms[TERM_DILATATION] = element_dilatation_of(&element);
    trial->diagonal = element_diagonal_of(&trial->element);
    trial->states = (struct states){.element = trial->terms, .count = element.law.load_cases};
    for (int a = 0; a < trial->states.count; a++)
        trial->states.strain[a] = element_basis_strain(&element, a);
}

static void product(struct trial *trial)
{
    const struct stiffness stiffness = random_stiffness(trial, trial->precision);
    const struct field *x = vector_field(trial, trial->precision);
    const struct reduction *sum = new_sum(trial, 1);
    REQUIRE_OK(submit_product(result(trial, vector_field(trial, trial->precision)), stiffness, x, sum));
}

static void residuals(struct trial *trial)
{
    const struct stiffness stiffness = random_stiffness(trial, trial->precision);
    const struct field *x = vector_field(trial, trial->precision), *load = vector_field(trial, trial->precision);
    const struct affine_modes *strain = &trial->states.strain[2];
    const struct residual_terms terms[] = {
        {load, x, NULL, 1}, {NULL, x, strain, 4}, {NULL, NULL, strain, 1}, {load, NULL, NULL, 2}};
    const struct reduction *sum = new_sum(trial, 1);
    for (int i = 0; i < COUNT_OF(terms); i++)
        REQUIRE_OK(submit_residual(result(trial, vector_field(trial, trial->precision)), stiffness, terms[i],
                                   i == 1 ? sum : NULL));
}

static void rounded_residual(struct trial *trial)
{
    const struct stiffness stiffness = random_stiffness(trial, trial->precision);
    const struct residual_terms terms = {NULL, vector_field(trial, trial->precision), &trial->states.strain[0], 1};
    REQUIRE_OK(submit_residual(result(trial, vector_field(trial, PRECISION_SINGLE)), stiffness, terms, NULL));
}

static void smoothing(struct trial *trial)
{
    const struct stiffness stiffness = random_stiffness(trial, PRECISION_SINGLE);
    struct field *diagonal = result(trial, random_field(trial, 1, PRECISION_SINGLE));
    const struct field *load = vector_field(trial, PRECISION_SINGLE);
    struct field *first = result(trial, vector_field(trial, PRECISION_SINGLE));
    const struct jacobi_step steps[] = {{diagonal, {0.3, 0.4, 0.5}}, {diagonal, {0.9, 0.8, 0.7}}};
    const struct reduction *sum = new_sum(trial, 1);
    REQUIRE_OK(submit_inverse_diagonal(diagonal, stiffness.scale, trial->grid.dim, trial->diagonal.corner, 0.7));
    REQUIRE_OK(submit_presmooth(first, stiffness, load, steps));
    REQUIRE_OK(
        submit_smooth(result(trial, vector_field(trial, PRECISION_SINGLE)), stiffness, load, first, &steps[1], sum));
}

/* In single precision the last axis stays as it is, as for elongated voxels. */
static void transfers(struct trial *trial)
{
    struct grid coarse = trial->grid;
    for (int axis = 0; axis < coarse.dim - (trial->precision == PRECISION_SINGLE); axis++)
        coarse.n[axis] = (coarse.n[axis] + 1) / 2;
    const struct field *scale = random_field(trial, 1, PRECISION_SINGLE);
    struct field *fine = vector_field(trial, PRECISION_SINGLE), *outputs[2];
    for (int i = 0; i < 2; i++)
        outputs[i] = result(trial, field_on(trial, tiling_coarsen(field_tiling(fine), coarse.n[0]),
                                            grid_shape(&coarse, i ? coarse.dim : 1, PRECISION_SINGLE)));
    REQUIRE_OK(submit_average(outputs[0], scale));
    REQUIRE_OK(submit_restrict(outputs[1], fine));
    REQUIRE_OK(submit_prolong(result(trial, fine), outputs[1]));
}

static void bottom(struct trial *trial)
{
    const int dim = trial->grid.dim;
    const struct grid grid = {dim, {dim == 2 ? 4 : 2, dim == 2 ? 3 : 2, dim - 1}, {1, 1, 1}, false};
    const struct shape vector = grid_shape(&grid, dim, PRECISION_SINGLE);
    const struct field *scale = field_on(trial, tiling_replicate(context_ranks(test_context()), grid.n[0]),
                                         grid_shape(&grid, 1 + trial->has_two_terms, PRECISION_SINGLE));
    const struct field *load = field_on(trial, tiling_replicate(context_ranks(test_context()), grid.n[0]), vector);
    struct field *inverse =
        field_on(trial, tiling_replicate(context_ranks(test_context()), 1),
                 (struct shape){1, 1, 1, sizeof(struct bottom_inverse) / sizeof(double), PRECISION_DOUBLE, 0, 0});
    set_element(trial, ELEMENT_Q1, LAW_ELASTIC);
    REQUIRE_OK(
        submit_bottom_invert(result(trial, inverse), (struct stiffness){trial->terms, scale}, (struct held){{{0}}}));
    REQUIRE_OK(submit_bottom_solve(
        result(trial, field_on(trial, tiling_replicate(context_ranks(test_context()), grid.n[0]), vector)), inverse,
        load));
}

/* Two iterations, so that both the first and a later one are covered. Any positive sum serves as the products. */
static void cg_iterations(struct trial *trial)
{
    struct field **state = &trial->fields[trial->field_count++], *vectors[4];
    for (int i = 0; i < 4; i++)
        vectors[i] = result(trial, vector_field(trial, trial->precision));
    /* In one slab, so that a task's planes of it are not aligned. */
    const struct field *preconditioned =
        field_on(trial, tiling_split(context_ranks(test_context()), trial->grid.n[0], 1),
                 grid_shape(&trial->grid, trial->grid.dim, PRECISION_SINGLE));
    const struct cg_vectors cg = {vectors[0], vectors[1], vectors[2], vectors[3]};
    const struct stiffness stiffness = random_stiffness(trial, trial->precision);
    const struct reduction *sum = new_sum(trial, 1);
    REQUIRE_OK(field_create_record(state, test_context(), sizeof(struct cg_state), trial->backend.residence));
    REQUIRE_OK(submit_zero(*state));
    REQUIRE_OK(submit_cg_begin(*state, (struct cg_run){.limit = 5, .restart = true}, &(struct cg_history){0}));
    for (int iteration = 0; iteration < 2; iteration++) {
        REQUIRE_OK(submit_product(cg.product, stiffness, cg.residual, sum));
        REQUIRE_OK(submit_cg_scalars(*state, CG_RZ, sum));
        REQUIRE_OK(submit_cg_direction(cg.direction, preconditioned, *state));
        REQUIRE_OK(submit_product(cg.product, stiffness, cg.direction, sum));
        REQUIRE_OK(submit_cg_scalars(*state, CG_PQ, sum));
        REQUIRE_OK(submit_cg_update(&cg, *state, sum));
        REQUIRE_OK(submit_cg_scalars(*state, CG_RR, sum));
    }
    REQUIRE_OK(submit_cg_correct(result(trial, vector_field(trial, trial->precision)), cg.correction, 0.25));
    REQUIRE_OK(submit_cg_correct(result(trial, vector_field(trial, PRECISION_DOUBLE)), preconditioned, 0.25));
}

static void design_maps(struct trial *trial)
{
    const struct field *in = voxel_field(trial);
    REQUIRE_OK(submit_gather(result(trial, voxel_field(trial)), in, trial->element.dim, trial->element.type));
    REQUIRE_OK(submit_scatter(result(trial, voxel_field(trial)), in, trial->element.dim, trial->element.type));
}

static void simp_law(struct trial *trial)
{
    const struct field *density = voxel_field(trial);
    const struct reduction *sum = new_sum(trial, SIMP_SUM_COUNT);
    const double exponents[] = {1, 1.5, 2, 3};
    for (int i = 0; i < COUNT_OF(exponents); i++) {
        struct simp_fields out = {.scale = result(trial, voxel_field(trial))};
        out.slope = result(trial, voxel_field(trial));
        out.curvature = result(trial, voxel_field(trial));
        REQUIRE_OK(submit_simp(out, density, (struct simp_law){exponents[i], 1e-3}, sum));
    }
}

static void projections(struct trial *trial)
{
    const struct field *filtered = voxel_field(trial), *gradient = voxel_field(trial);
    const struct reduction *sum = new_sum(trial, PROJECTION_SUM_COUNT);
    const struct projection_arguments chain = {{3, 0.7}, 0.2};
    REQUIRE_OK(submit_projection(result(trial, voxel_field(trial)), filtered, (struct projection){16, 2}, NULL));
    REQUIRE_OK(submit_projection(result(trial, voxel_field(trial)), filtered, chain.projection, sum));
    REQUIRE_OK(submit_projection_chain(result(trial, voxel_field(trial)), filtered, gradient, chain, NULL));
    REQUIRE_OK(submit_projection_chain(result(trial, voxel_field(trial)), filtered, gradient, chain, sum));
}

static void chain_rules(struct trial *trial)
{
    const struct field *slope = voxel_field(trial), *factor = voxel_field(trial);
    const struct reduction *sum = new_sum(trial, SIMP_SUM_COUNT);
    REQUIRE_OK(submit_simp_direction(result(trial, voxel_field(trial)), slope, factor, sum));
    REQUIRE_OK(submit_simp_derivative(result(trial, voxel_field(trial)), slope, factor, true));
    REQUIRE_OK(submit_simp_derivative(result(trial, voxel_field(trial)), slope, factor, false));
}

static void tensor_and_derivatives(struct trial *trial)
{
    const int cases = trial->states.count, size = states_tensor_size(cases, trial->grid.dim);
    struct voigt_matrix adjoint, adjoint_change;
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++) {
            adjoint.at[a][b] = sin(1 + a * b + a + b);
            adjoint_change.at[a][b] = cos(2 * a * b - a - b);
        }
    for (int a = 0; a < cases; a++)
        trial->states.displacement[a] = vector_field(trial, trial->precision);
    struct hessian_terms terms = {.adjoint = &adjoint, .adjoint_change = &adjoint_change};
    terms.state_change = vector_field(trial, trial->precision);
    terms.slope = voxel_field(trial);
    terms.curvature = voxel_field(trial);
    terms.direction = voxel_field(trial);
    struct field *sensitivity = result(trial, voxel_field(trial)), *accumulator = result(trial, voxel_field(trial));
    terms.sensitivity = sensitivity;
    REQUIRE_OK(
        submit_effective_tensor(new_sum(trial, triangle_index(0, size)), &trial->states, terms.slope, TERM_SOLID));
    /* The first load case comes twice, so that a single one both overwrites and adds. */
    for (int turn = 0; turn <= cases; turn++) {
        terms.first = turn == 0;
        REQUIRE_OK(submit_sensitivity(sensitivity, &trial->states, turn % cases, &adjoint));
        REQUIRE_OK(submit_hessian_accumulate(accumulator, &trial->states, turn % cases, &terms));
    }
}

static void copies(struct trial *trial)
{
    const struct field *from = vector_field(trial, trial->precision);
    for (enum precision to = PRECISION_DOUBLE; to <= PRECISION_SINGLE; to++)
        REQUIRE_OK(
            submit_copy(result(trial, field_on(trial, tiling_split(context_ranks(test_context()), trial->grid.n[0], 2),
                                               grid_shape(&trial->grid, trial->grid.dim, to))),
                        from));
    REQUIRE_OK(submit_zero(result(trial, voxel_field(trial))));
}

static void conduction(struct trial *trial)
{
    set_element(trial, trial->element.type, LAW_CONDUCTION);
    tensor_and_derivatives(trial);
}

static void turning(struct trial *trial)
{
    trial->grid.n[0] = trial->grid.n[trial->grid.dim - 1] = trial->grid.n[1];
    const struct field *from = vector_field(trial, trial->precision);
    REQUIRE_OK(submit_turn(result(trial, vector_field(trial, trial->precision)), from));
}

static void holding(struct trial *trial)
{
    struct field *nodes = result(trial, vector_field(trial, trial->precision));
    REQUIRE_OK(submit_hold(nodes, NULL, (struct held){{{1, 1}, {2, 2}, {3, 1}}}));
    REQUIRE_OK(submit_inner_product(new_sum(trial, 1), nodes, vector_field(trial, trial->precision)));
    REQUIRE_OK(submit_clear_outside(result(trial, voxel_field(trial))));
}

static int make_porous(void *values, int first, int count, void *closure)
{
    (void)first;
    float *scale = values;
    for (size_t i = 0; i < shape_plane_values(field_shape(closure)) * (size_t)count; i++)
        scale[i] = scale[i] > 0.85F ? scale[i] : 1e-6F;
    return STARCELL_OK;
}

/* Sets up the first coarse level of a porous cell, and takes a vector there, through the operator, and back. */
static void split_level(struct trial *trial)
{
    enum { COPIES = 4, PIECES = 3 };
    static struct dense_element dense;
    const int dim = trial->grid.dim;
    set_element(trial, ELEMENT_Q1, LAW_ELASTIC); /* as on all coarse levels */
    dense.matrix = &trial->element;
    element_by_corners((float *)dense.at, COUNT_OF(dense.at[0]), &trial->element);
    struct grid coarse = trial->grid;
    for (int axis = 0; axis < dim; axis++)
        coarse.n[axis] = coarse.n[axis] < 4 ? coarse.n[axis] : (coarse.n[axis] + 1) / 2;
    struct field *scale = random_field(trial, 1, PRECISION_SINGLE), *fine = vector_field(trial, PRECISION_SINGLE);
    REQUIRE_OK(field_visit(scale, ACCESS_UPDATE, make_porous, scale));
    const struct split_levels levels = {dim, 0, COPIES};
    enum { LABELS, CELLS, SCALE, INVERSE, LINKS, LOAD, LOAD_COPIES, X, X_COPIES, OUT, OUT_COPIES, FIELDS };
    const int components[FIELDS] = {label_components(levels), cell_components(PIECES), 1, 1, link_components(COPIES)};
    struct field *at[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        at[i] = field_on(trial, tiling_coarsen(field_tiling(fine), coarse.n[0]),
                         grid_shape(&coarse,
                                    i < LOAD         ? components[i]
                                    : (i - LOAD) % 2 ? (COPIES - 1) * dim
                                                     : dim,
                                    PRECISION_SINGLE));
    const struct split_matrix matrix = {&dense, at[CELLS], result(trial, at[SCALE]), at[INVERSE], at[LINKS]};
    const struct level_vector load = {result(trial, at[LOAD]), at[LOAD_COPIES]}, x = {at[X], at[X_COPIES]};
    const struct level_vector out = {result(trial, at[OUT]), at[OUT_COPIES]};
    REQUIRE_OK(submit_split_labels(at[LABELS], scale, levels));
    REQUIRE_OK(submit_split_cells(at[CELLS], at[LABELS], scale, levels));
    REQUIRE_OK(submit_split_diagonal(&matrix));
    REQUIRE_OK(submit_split_restrict(load, at[LABELS], (struct level_vector){fine, NULL}, levels));
    REQUIRE_OK(submit_split_operator(out, &matrix, &(struct split_step){OPERATOR_RESIDUAL, load, x, NULL}));
    REQUIRE_OK(submit_split_prolong((struct level_vector){result(trial, fine), NULL}, at[LABELS], out, levels));
}

static void two_term_products(struct trial *trial)
{
    trial->has_two_terms = true;
    product(trial);
    residuals(trial);
}

static void two_term_smoothing(struct trial *trial)
{
    trial->has_two_terms = true;
    smoothing(trial);
}

static void two_term_bottom(struct trial *trial)
{
    trial->has_two_terms = true;
    bottom(trial);
}

static void two_term_tensor(struct trial *trial)
{
    const struct field *scale = random_field(trial, MAX_TERMS, PRECISION_DOUBLE);
    for (int a = 0; a < trial->states.count; a++)
        trial->states.displacement[a] = vector_field(trial, trial->precision);
    for (int term = 0; term < MAX_TERMS; term++)
        REQUIRE_OK(submit_effective_tensor(new_sum(trial, triangle_index(0, trial->states.count)), &trial->states,
                                           scale, term));
}

static int make_codes(void *values, int first, int count, void *closure)
{
    (void)first;
    double *codes = values;
    for (size_t i = 0; i < shape_plane_values(field_shape(closure)) * (size_t)count; i++)
        codes[i] = fmax(-MAX_PHASES, fmin(MAX_PHASES, round(600 * (codes[i] - 0.5))));
    return STARCELL_OK;
}

static void phase_maps(struct trial *trial)
{
    struct field *codes = voxel_field(trial);
    struct phase_values values[MAX_TERMS];
    for (int k = 0; k < MAX_TERMS * MAX_PHASES; k++)
        values[k / MAX_PHASES].at[k % MAX_PHASES] = sin(k);
    REQUIRE_OK(field_visit(codes, ACCESS_UPDATE, make_codes, codes));
    REQUIRE_OK(submit_phase_count(new_sum(trial, MAX_PHASES), codes));
    REQUIRE_OK(submit_phase_lookup(result(trial, random_field(trial, MAX_TERMS, trial->precision)), codes, values));
}

static void local_quantities(struct trial *trial)
{
    const int dim = trial->grid.dim;
    struct local_sources sources = {.scale = random_field(trial, MAX_TERMS, PRECISION_DOUBLE)};
    struct local_arguments local = {
        .law = {dim, dim == 2, 3, 0.6, 0.4, 0.2, 0.7, false}, .temperature = 1, .mean_gradient = {{1, 0.5}}};
    sources.pressure = random_field(trial, 1, trial->precision);
    for (int b = 0; b < LOCAL_STATES; b++) {
        sources.displacements[b] = vector_field(trial, trial->precision);
        local.shares[b] = b - 2;
    }
    for (int k = 0; k < dim << dim; k++)
        local.slopes[k / dim][k % dim] = cos(k);
    for (local.quantity = LOCAL_COPY; local.quantity <= LOCAL_HEAT_FLUX; local.quantity++)
        REQUIRE_OK(submit_local_values(result(trial, random_field(trial, TENSOR_COMPONENTS, PRECISION_SINGLE)),
                                       &sources, &local));
}

typedef void operation(struct trial *trial);

static void run(struct trial *trial, operation *operate, enum element_type type)
{
    set_element(trial, type, LAW_ELASTIC);
    isa_limit(trial->backend.isa);
    operate(trial);
    for (int s = 0; s < trial->sum_count; s++) {
        REQUIRE_OK(submit_reduction(&trial->sums[s]));
        result(trial, trial->sums[s].total);
    }
    REQUIRE_OK(context_wait(test_context()));
}

struct values {
    struct shape shape;
    double *at;
};

static int keep_values(void *values, int first, int count, void *closure)
{
    const struct values *kept = closure;
    const size_t plane = shape_plane_values(kept->shape);
    for (size_t i = 0; i < plane * (size_t)count; i++)
        kept->at[plane * (size_t)first + i] =
            kept->shape.precision == PRECISION_DOUBLE ? ((double *)values)[i] : ((float *)values)[i];
    return STARCELL_OK;
}

/* The largest difference over the largest value, or NAN. */
static double deviation(const struct field *found, const struct field *expected)
{
    const struct shape shape = field_shape(expected);
    const size_t count = shape_plane_values(shape) * (size_t)shape.planes;
    double *both = calloc(2 * count, sizeof *both), difference = 0, size = 1e-300;
    REQUIRE(both != NULL);
    CU_ASSERT_EQUAL(field_stream(found, keep_values, &(struct values){shape, both}), STARCELL_OK);
    CU_ASSERT_EQUAL(field_stream(expected, keep_values, &(struct values){shape, both + count}), STARCELL_OK);
    for (size_t i = 0; i < count; i++) {
        difference = isfinite(both[i] - both[count + i]) && !isnan(difference)
                         ? fmax(difference, fabs(both[i] - both[count + i]))
                         : NAN;
        size = fmax(size, fabs(both[count + i]));
    }
    free(both);
    return difference / size;
}

static void clean_up(struct trial *trial)
{
    for (int i = 0; i < trial->field_count; i++)
        field_destroy(trial->fields[i]);
    for (int s = 0; s < trial->sum_count; s++)
        reduction_destroy(&trial->sums[s]);
}

static void compare_all(struct backend backend, bool exactly)
{
    static operation *const operations[] = {product,
                                            residuals,
                                            rounded_residual,
                                            smoothing,
                                            transfers,
                                            bottom,
                                            cg_iterations,
                                            design_maps,
                                            simp_law,
                                            chain_rules,
                                            tensor_and_derivatives,
                                            copies,
                                            conduction,
                                            turning,
                                            projections,
                                            holding,
                                            split_level,
                                            two_term_products,
                                            two_term_smoothing,
                                            two_term_bottom,
                                            two_term_tensor,
                                            phase_maps,
                                            local_quantities,
                                            vector_work,
                                            pair_work,
                                            filters,
                                            thinness_penalty,
                                            level_set_maps,
                                            volume_and_pins,
                                            symmetries,
                                            reflections,
                                            folding,
                                            linear_algebra,
                                            solid_quantities,
                                            peak_search,
                                            stress_norms,
                                            seams,
                                            stress_stiffness,
                                            mode_ends};
    static const struct grid grids[] = {{2, {2, 3, 1}, {1, 1, 1}, false},   {2, {21, 300, 1}, {1, 1, 1}, false},
                                        {2, {12, 47, 1}, {1, 1, 1}, false}, {3, {3, 2, 2}, {1, 1, 1}, false},
                                        {3, {7, 35, 33}, {1, 1, 1}, false}, {3, {12, 18, 64}, {1, 1, 1}, false}};
    for (int o = 0; o < COUNT_OF(operations); o++)
        for (int variant = 0; variant < 4 * COUNT_OF(grids); variant++) {
            struct trial expected = {.backend = {ON_HOST, ISA_AVX512, 1},
                                     .grid = grids[variant / 4],
                                     .precision = (enum precision)(variant % 2)};
            struct trial found = expected;
            found.backend = backend;
            run(&expected, operations[o], (enum element_type)(variant / 2 % 2));
            run(&found, operations[o], (enum element_type)(variant / 2 % 2));
            for (int i = 0; i < expected.result_count; i++)
                if (!ASSERT_NEAR(deviation(found.results[i], expected.results[i]), 0,
                                 exactly            ? 0
                                 : expected.rounded ? 2e-5
                                                    : 1e-12))
                    printf("operation %d, variant %d, result %d\n", o, variant, i);
            clean_up(&found);
            clean_up(&expected);
        }
}

static void instruction_sets_agree(void)
{
    if (isa_chosen() == ISA_BASELINE)
        skip_test("this processor has only the baseline instruction set");
    const enum isa widest = isa_chosen();
    for (enum isa isa = ISA_BASELINE; isa < widest; isa++)
        compare_all((struct backend){ON_HOST, isa, 1}, false);
}

static void tilings_agree_bit_for_bit(void)
{
    compare_all((struct backend){ON_HOST, ISA_AVX512, 4}, true);
}

static void hip_agrees_with_the_cpu(void)
{
    if (!context_has_gpu(test_context()))
        skip_test("no GPU");
    context_set_timing(test_context(), true, true);
    compare_all((struct backend){ON_DEVICE, ISA_AVX512, 1}, false);
    compare_all((struct backend){ON_DEVICE, ISA_AVX512, 3}, false);
    context_set_timing(test_context(), false, false);
    CU_ASSERT(context_traffic(test_context()).to_host_bytes > 0);
    /* `pack` needs several ranks, and has the kernels of `copy`. test_device checks `count_out_of_range`. */
    for (const struct codelet *codelet = codelet_list(); codelet; codelet = codelet->next)
        if (codelet->hip && strcmp(codelet->name, "pack") != 0 && strcmp(codelet->name, "count_out_of_range") != 0 &&
            context_codelet_time(test_context(), codelet).tasks == 0) {
            printf("%s was not compared\n", codelet->name);
            CU_FAIL("a codelet with a HIP implementation has no operation here");
        }
}

int main(void)
{
    if (start_test_context((struct context_request){.gpu_index = -1}) != STARCELL_OK)
        return EXIT_FAILURE;
    const struct test tests[] = {TEST(instruction_sets_agree), TEST(tilings_agree_bit_for_bit),
                                 TEST(hip_agrees_with_the_cpu)};
    const int status = RUN_TESTS("backends", tests);
    stop_test_context();
    ranks_stop();
    return status;
}
