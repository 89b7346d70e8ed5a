#include "codelets/geometry/shares.h"
#include "tests/geometry/support.h"

#include <math.h>

static double values[MOST_POINTS], shares[MOST_POINTS], finer[MOST_POINTS];

static void rasterize(double *to, const struct grid *grid, const struct field *level_set, const struct triangles *mesh)
{
    struct field *field = NULL;
    REQUIRE_OK(field_create_host(&field, test_context(), grid));
    REQUIRE_OK(mesh ? submit_mesh_shares(field, mesh, grid->dim) : submit_level_set_shares(field, level_set));
    gather_field(field, to);
    field_destroy(field);
}

static double mean_of(const double *array, const struct grid *grid)
{
    double sum = 0;
    for (size_t i = 0; i < grid_points(grid); i++)
        sum += array[i];
    return sum / (double)grid_points(grid);
}

static double overlap(double low, double high, int voxel)
{
    return fmax(0, fmin(high, voxel + 1) - fmax(low, voxel));
}

/* Linear between the centres, so that marching cubes gives the layer exactly. It reaches across the cell's face. */
static void a_layer_fills_its_overlap_with_each_voxel(void)
{
    const struct grid grids[][2] = {{{3, {8, 8, 8}, {1, 1, 1}, false}, {3, {11, 5, 13}, {1, 1, 1}, false}},
                                    {{2, {8, 8, 1}, {1, 1, 1}, false}, {2, {29, 3, 1}, {1, 1, 1}, false}}};
    int at[3];
    for (int g = 0; g < 2; g++)
        for (int axis = 0; axis < grids[g][0].dim; axis++) {
            const struct grid *from = &grids[g][0], *to = &grids[g][1];
            for (int i = 0; i < (int)grid_points(from); i++) {
                position_of(from, i, at);
                values[i] = 1.7 - fabs(remainder(at[axis] + 0.5 - 0.6, 8));
            }
            struct field *level_set = field_of(from, values);
            rasterize(shares, to, level_set, NULL);
            field_destroy(level_set);
            const double scale = to->n[axis] / 8.0;
            for (int i = 0; i < (int)grid_points(to); i++) {
                position_of(to, i, at);
                ASSERT_NEAR(shares[i], overlap(0, 2.3 * scale, at[axis]) + overlap(6.9 * scale, 8 * scale, at[axis]),
                            1e-12);
            }
        }
}

/* Noise has every case of marching cubes. */
static void a_voxel_holds_the_mean_of_its_eighths(void)
{
    const struct grid from = {3, {9, 6, 7}, {1, 1, 1}, false}, coarse = {3, {8, 7, 9}, {1, 1, 1}, false};
    const struct grid fine = {3, {16, 14, 18}, {1, 1, 1}, false};
    int at[3];
    for (size_t i = 0; i < grid_points(&from); i++)
        values[i] = next_random() - 0.5;
    struct field *level_set = field_of(&from, values);
    rasterize(shares, &coarse, level_set, NULL);
    rasterize(finer, &fine, level_set, NULL);
    field_destroy(level_set);
    CU_ASSERT(mean_of(shares, &coarse) > 0.3 && mean_of(shares, &coarse) < 0.6);
    for (int i = 0; i < (int)grid_points(&fine); i++) {
        position_of(&fine, i, at);
        shares[index_of(&coarse, (int[]){at[0] / 2, at[1] / 2, at[2] / 2})] -= finer[i] / 8;
    }
    for (size_t i = 0; i < grid_points(&coarse); i++)
        ASSERT_NEAR(shares[i], 0, 1e-8);
}

static void a_tetrahedron_has_its_volume_and_its_section(void)
{
    const float points[4][3] = {{0.125F, 0.25F, 0}, {0.875F, 0.25F, 0}, {0.125F, 0.75F, 0}, {0.5F, 0.125F, 1}};
    const int faces[4][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}};
    const struct grid cube = {3, {13, 10, 7}, {1, 1, 1}, false}, square = {2, {17, 12, 1}, {1, 1, 1}, false};
    const double base = 0.75 * 0.5 / 2;
    float corners[4][3][3];
    for (int i = 0; i < 12; i++)
        memcpy(corners[i / 3][i % 3], points[faces[i / 3][i % 3]], sizeof points[0]);
    rasterize(shares, &cube, NULL, &(struct triangles){4, corners});
    ASSERT_CLOSE(mean_of(shares, &cube), base / 3, 1e-7);
    rasterize(shares, &square, NULL, &(struct triangles){4, corners});
    ASSERT_CLOSE(mean_of(shares, &square), base / 4, 1e-7);
}

int main(void)
{
    const struct test tests[] = {TEST(a_layer_fills_its_overlap_with_each_voxel),
                                 TEST(a_voxel_holds_the_mean_of_its_eighths),
                                 TEST(a_tetrahedron_has_its_volume_and_its_section)};
    return run_on_ranks("shares", tests, sizeof tests / sizeof tests[0]);
}
