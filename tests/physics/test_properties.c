/* What holds for the stiffness of every cell, on cells drawn from fixed seeds. */
#include "tests/objective/cases.h"

enum { SEEDS = 24, MOST_POINTS = 7 };

struct sample {
    struct grid grid;
    enum element_type element;
    double poisson_ratio, void_ratio;
    double density[MOST_POINTS][MOST_POINTS][MOST_POINTS];
};

static struct sample sample;
static int shift[3];
static unsigned short stream[3];

static int draw_below(int limit)
{
    return (int)(erand48(stream) * limit);
}

/* Half of the densities are exactly 0 or 1. */
static void draw_sample(int seed)
{
    stream[0] = 0x330E, stream[1] = (unsigned short)seed, stream[2] = (unsigned short)(40503 * seed);
    sample = (struct sample){.grid = {2 + seed % 2, {1, 1, 1}, {1, 1, 1}, false}, .element = seed / 2 % 2};
    for (int axis = 0; axis < sample.grid.dim; axis++) {
        sample.grid.n[axis] = 2 + draw_below(MOST_POINTS - 1);
        sample.grid.length[axis] = 0.5 + erand48(stream);
        shift[axis] = 0;
    }
    sample.poisson_ratio = 0.9 * erand48(stream) - 0.5;
    sample.void_ratio = pow(10, -1 - 3 * erand48(stream));
    for (int x = 0; x < MOST_POINTS; x++)
        for (int y = 0; y < MOST_POINTS; y++)
            for (int z = 0; z < MOST_POINTS; z++)
                sample.density[x][y][z] = fmin(1, fmax(0, 2 * erand48(stream) - 0.5));
}

/* The sample, shifted, and repeated to fill the grid. */
static double sample_density(const double at[3], const struct grid *grid)
{
    int index[3];
    for (int axis = 0; axis < 3; axis++)
        index[axis] = ((int)(at[axis] * grid->n[axis]) + shift[axis]) % sample.grid.n[axis];
    return sample.density[index[0]][index[1]][index[2]];
}

static struct voigt_matrix stiffness_on(struct grid grid)
{
    struct test_case c;
    case_begin(&c, grid, sample_density);
    c.settings->discretization.element = sample.element;
    c.settings->material.poisson_ratio = sample.poisson_ratio;
    c.settings->material.void_ratio = sample.void_ratio;
    const struct voigt_matrix stiffness = case_evaluate(&c, 1e-9).stiffness;
    case_end(&c);
    return stiffness;
}

/* By Gaussian elimination, whose pivots must all be positive. */
static bool is_positive_definite(struct voigt_matrix matrix, int size)
{
    for (int k = 0; k < size; k++) {
        if (!(matrix.at[k][k] > 0))
            return false;
        for (int a = k + 1; a < size; a++)
            for (int b = k + 1; b < size; b++)
                matrix.at[a][b] -= matrix.at[a][k] * matrix.at[k][b] / matrix.at[k][k];
    }
    return true;
}

/* The mean of the voxels' tensors, under the default SIMP exponent of 2. */
static struct voigt_matrix voigt_bound(void)
{
    const struct grid *grid = &sample.grid;
    double squares = 0;
    for (int x = 0; x < grid->n[0]; x++)
        for (int y = 0; y < grid->n[1]; y++)
            for (int z = 0; z < grid->n[2]; z++)
                squares += pow(sample.density[x][y][z], 2);
    const double young = sample.void_ratio + (1 - sample.void_ratio) * squares / (double)grid_points(grid);
    const double nu = sample.poisson_ratio, mu = young / (2 + 2 * nu), lambda = 2 * mu * nu / (1 - 2 * nu);
    struct voigt_matrix bound = {{{0}}};
    for (int a = 0; a < strain_count(grid->dim); a++) {
        bound.at[a][a] = a < grid->dim ? 2 * mu : mu;
        for (int b = 0; b < grid->dim && a < grid->dim; b++)
            bound.at[a][b] += lambda;
    }
    return bound;
}

static void it_is_symmetric_positive_and_below_the_voigt_bound(void)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        draw_sample(seed);
        const int size = strain_count(sample.grid.dim);
        const struct voigt_matrix stiffness = stiffness_on(sample.grid);
        struct voigt_matrix margin = voigt_bound();
        for (int a = 0; a < size; a++) {
            for (int b = 0; b < size; b++) {
                ASSERT_NEAR(stiffness.at[a][b], stiffness.at[b][a], 1e-14);
                margin.at[a][b] += (a == b) * 1e-12 - stiffness.at[a][b];
            }
        }
        CU_ASSERT(is_positive_definite(stiffness, size));
        CU_ASSERT(is_positive_definite(margin, size));
    }
}

static void assert_same(struct voigt_matrix found, struct voigt_matrix expected)
{
    for (int a = 0; a < strain_count(sample.grid.dim); a++)
        for (int b = 0; b < strain_count(sample.grid.dim); b++)
            ASSERT_NEAR(found.at[a][b], expected.at[a][b], 1e-9 * expected.at[0][0]);
}

static void shifting_or_repeating_the_cell_changes_nothing(void)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        draw_sample(seed);
        const struct voigt_matrix plain = stiffness_on(sample.grid);
        struct grid repeated = sample.grid;
        for (int axis = 0; axis < repeated.dim; axis++) {
            const int copies = 1 + draw_below(3);
            repeated.n[axis] *= copies;
            repeated.length[axis] *= copies;
        }
        assert_same(stiffness_on(repeated), plain);
        for (int axis = 0; axis < repeated.dim; axis++)
            shift[axis] = 1 + draw_below(sample.grid.n[axis] - 1);
        assert_same(stiffness_on(sample.grid), plain);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(it_is_symmetric_positive_and_below_the_voigt_bound),
                                 TEST(shifting_or_repeating_the_cell_changes_nothing)};
    return run_problem_tests("properties", tests, sizeof tests / sizeof tests[0]);
}
