/* The V-cycle and CG on each operator, on the GPU if there is one. */
#include "base/error.h"
#include "physics/stiffness_operator.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"
#include "solver/cg.h"
#include "solver/v_cycle.h"
#include "tests/context.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

struct variant {
    struct level_grid grid;
    int slabs;
    enum voxel_law law;
    enum element_type type;
    double void_ratio;
    enum coarsening coarsening;
    bool porous;
};

enum { VECTORS = 4 };

/* An operator with its multigrid, and vectors on the device with their values on the host. */
struct system {
    struct variant variant;
    size_t unknowns;
    struct field *scale, *vectors[VECTORS];
    double *values[VECTORS];
    struct stiffness_operator *stiffness;
    struct multigrid *multigrid;
};

struct transfer {
    struct shape shape;
    double *values;
};

static int copy_in(void *slab, int first, int count, void *closure)
{
    const struct transfer *from = closure;
    const size_t plane = shape_plane_values(from->shape);
    for (size_t i = 0; i < plane * (size_t)count; i++)
        if (from->shape.precision == PRECISION_DOUBLE)
            ((double *)slab)[i] = from->values[plane * (size_t)first + i];
        else
            ((float *)slab)[i] = (float)from->values[plane * (size_t)first + i];
    return STARCELL_OK;
}

static int copy_out(void *slab, int first, int count, void *closure)
{
    const struct transfer *to = closure;
    const size_t plane = shape_plane_values(to->shape);
    for (size_t i = 0; i < plane * (size_t)count; i++)
        to->values[plane * (size_t)first + i] =
            to->shape.precision == PRECISION_DOUBLE ? ((double *)slab)[i] : ((float *)slab)[i];
    return STARCELL_OK;
}

static void upload(struct field *field, double *values)
{
    REQUIRE_OK(field_visit(field, ACCESS_WRITE, copy_in, &(struct transfer){field_shape(field), values}));
}

static void download(struct system *system, int v)
{
    const struct field *field = system->vectors[v];
    REQUIRE_OK(field_stream(field, copy_out, &(struct transfer){field_shape(field), system->values[v]}));
}

static double dot(const struct system *system, int left, int right)
{
    double sum = 0;
    for (size_t i = 0; i < system->unknowns; i++)
        sum += system->values[left][i] * system->values[right][i];
    return sum;
}

/* Random, without the translations on which K vanishes, and exact in float32. */
static void fill_vector(struct system *system, int v, int seed)
{
    const struct level_grid *grid = &system->variant.grid;
    const size_t plane = level_points(grid) / (size_t)grid->points[0];
    double *values = system->values[v], means[MAX_COMPONENTS] = {0};
    for (size_t i = 0; i < system->unknowns; i++) {
        values[i] = sin(100 * seed + pow((double)i, 1.5));
        means[i / plane % (size_t)grid->dim] += values[i] / (double)level_points(grid);
    }
    for (size_t i = 0; i < system->unknowns; i++)
        values[i] = (float)(values[i] - means[i / plane % (size_t)grid->dim]);
    upload(system->vectors[v], values);
}

/* A solid with holes or a porous one, and a roughness that leaves it no symmetry. */
static void fill_scale(struct system *system)
{
    const int *n = system->variant.grid.points;
    double *scale = system->values[0];
    for (int i = 0; i < n[0] * n[1] * n[2]; i++) {
        const int x = i / (n[1] * n[2]), y = i / n[2] % n[1], z = i % n[2];
        const double level = cos(2 * M_PI * x / n[0]) + cos(4 * M_PI * y / n[1]) + cos(2 * M_PI * z / n[2]);
        const bool empty = system->variant.porous ? sin(1e3 * sin(i)) < (n[2] > 1 ? 0.9 : 0.5) : level > 1.3;
        scale[i] = (empty ? system->variant.void_ratio : 1) * (0.75 + 0.25 * sin(pow(i, 1.5)));
    }
    upload(system->scale, scale);
}

static void set_up(struct system *system, enum precision precision)
{
    const struct variant *variant = &system->variant;
    const int dim = variant->grid.dim, *n = variant->grid.points;
    const struct element element = {variant->grid, variant->type, linear_law_of(variant->law, dim, 0.3), 0};
    const struct shape shape = grid_shape(&(struct grid){.dim = dim, .n = {n[0], n[1], n[2]}}, 1, PRECISION_DOUBLE);
    struct tiling *tiling = tiling_split(context_ranks(test_context()), n[0], variant->slabs);
    REQUIRE_OK(field_create_tiled(&system->scale, test_context(), tiling, shape, ON_DEVICE));
    REQUIRE_OK(stiffness_operator_create(&system->stiffness, &element, system->scale));
    REQUIRE_OK(multigrid_create(&system->multigrid, &system->stiffness->base, variant->coarsening));
    system->unknowns = level_points(&variant->grid) * (size_t)dim;
    for (int v = 0; v < VECTORS; v++) {
        REQUIRE_OK(operator_create_vector(&system->vectors[v], &system->stiffness->base, precision));
        system->values[v] = calloc(system->unknowns, sizeof(double));
        REQUIRE(system->values[v]);
    }
    fill_scale(system);
    REQUIRE_OK(submit_copy(system->stiffness->base.coefficients, system->scale));
    REQUIRE_OK(submit_multigrid_setup(system->multigrid));
}

static void tear_down(struct system *system)
{
    for (int v = 0; v < VECTORS; v++) {
        field_destroy(system->vectors[v]);
        free(system->values[v]);
    }
    field_destroy(system->scale);
    multigrid_destroy(system->multigrid);
    operator_destroy(&system->stiffness->base);
}

/* `check` returns whether all was well. */
static void for_each_operator(bool (*check)(struct system *), enum precision precision, bool porous)
{
    /* The last 2D grid is large enough for a coarse level in slabs, on the CPU. */
    static const struct variant grids[] = {
        {{2, {3, 2, 1}, {1, 1, 1}, false}, .slabs = 1},        {{2, {32, 32, 1}, {1, 1, 1}, false}, .slabs = 1},
        {{2, {37, 23, 1}, {0.5, 2, 1}, false}, .slabs = 3},    {{2, {401, 333, 1}, {1, 1, 1}, false}, .slabs = 2},
        {{3, {16, 16, 16}, {1, 1, 1}, false}, .slabs = 1},     {{3, {13, 7, 19}, {1, 2, 0.5}, false}, .slabs = 2},
        {{3, {2, 21, 11}, {1.2, 0.9, 0.9}, false}, .slabs = 1}};
    static const double void_ratios[] = {1, 1e-6};
    for (int g = 0; g < COUNT_OF(grids); g++)
        for (enum voxel_law law = LAW_ELASTIC; law <= LAW_CONDUCTION; law++)
            for (int k = 0; k < 8 && (law != LAW_PLANE_STRESS || grids[g].grid.dim == 2); k++) {
                struct system system = {.variant = {grids[g].grid, grids[g].slabs, law, k % 2 ? ELEMENT_P1 : ELEMENT_Q1,
                                                    void_ratios[k / 2 % 2], k / 4 ? COARSEN_SPLIT : COARSEN_PLAIN,
                                                    porous}};
                set_up(&system, precision);
                if (!check(&system))
                    printf("grid %d, law %d, %s, void ratio %g, %s\n", g, law, k % 2 ? "p1" : "q1",
                           void_ratios[k / 2 % 2], k / 4 ? "split" : "plain");
                tear_down(&system);
            }
}

enum { X, Y, MX, MY };

static void apply_v_cycle(struct system *system, int out, int in)
{
    struct v_cycle *cycle = NULL;
    struct field *spare = NULL;
    REQUIRE_OK(v_cycle_create(&cycle, system->multigrid));
    REQUIRE_OK(operator_create_vector(&spare, &system->stiffness->base, PRECISION_SINGLE));
    REQUIRE_OK(submit_v_cycle(cycle, (struct level_vector){system->vectors[out], NULL},
                              (struct level_vector){system->vectors[in], NULL}, (struct level_vector){spare, NULL}, 0,
                              NULL));
    download(system, out);
    field_destroy(spare);
    v_cycle_destroy(cycle);
}

static bool is_symmetric_and_positive(struct system *system)
{
    fill_vector(system, X, 1);
    fill_vector(system, Y, 2);
    apply_v_cycle(system, MX, X);
    apply_v_cycle(system, MY, Y);
    const double xx = dot(system, X, MX), yy = dot(system, Y, MY);
    CU_ASSERT(xx > 0 && yy > 0);
    return ASSERT_NEAR((dot(system, X, MY) - dot(system, Y, MX)) / sqrt(xx * yy), 0, 5 * FLT_EPSILON) && xx > 0 &&
           yy > 0;
}

static void the_v_cycle_is_symmetric_and_positive(void)
{
    for_each_operator(is_symmetric_and_positive, PRECISION_SINGLE, false);
    for_each_operator(is_symmetric_and_positive, PRECISION_SINGLE, true);
}

enum { KNOWN, LOAD, SOLUTION, PRODUCT };

static bool is_solved(struct system *system)
{
    const struct stiffness_operator precise = stiffness_operator_with(system->stiffness, system->scale);
    const struct linear_operator *matrix = &precise.base;
    struct field **vectors = system->vectors;
    fill_vector(system, KNOWN, 3);
    REQUIRE_OK(matrix->methods->apply(vectors[LOAD], matrix, vectors[KNOWN], NULL));
    download(system, LOAD);
    const double length = sqrt(dot(system, LOAD, LOAD));
    struct solve solve = {.matrix = matrix,
                          .x = vectors[SOLUTION],
                          .load.stored = vectors[LOAD],
                          .unassembled = length,
                          .tolerance = 1e-9,
                          .max_iterations = 30};
    struct cg_solver *solver = NULL;
    REQUIRE_OK(cg_solver_create(&solver, &system->stiffness->base, system->multigrid));
    REQUIRE_OK(cg_solver_start(solver, &solve));
    while (!cg_solver_is_done(solver))
        REQUIRE_OK(cg_solver_advance(solver));
    cg_solver_destroy(solver);
    tasks_set_load_case(test_context(), NO_LOAD_CASE);
    REQUIRE_OK(matrix->methods->apply(vectors[PRODUCT], matrix, vectors[SOLUTION], NULL));
    download(system, PRODUCT);
    for (size_t i = 0; i < system->unknowns; i++)
        system->values[PRODUCT][i] -= system->values[LOAD][i];
    CU_ASSERT_EQUAL(solve.report.outcome, SOLVE_CONVERGED);
    return ASSERT_NEAR(sqrt(dot(system, PRODUCT, PRODUCT)) / length, 0, 1.01 * solve.tolerance) &&
           solve.report.outcome == SOLVE_CONVERGED;
}

static void cg_converges_with_it(void)
{
    for_each_operator(is_solved, PRECISION_DOUBLE, false);
}

int main(void)
{
    if (start_test_context((struct context_request){.gpu_index = -1}) != STARCELL_OK)
        return EXIT_FAILURE;
    const struct test tests[] = {TEST(the_v_cycle_is_symmetric_and_positive), TEST(cg_converges_with_it)};
    const int status = RUN_TESTS("solver", tests);
    stop_test_context();
    return status;
}
