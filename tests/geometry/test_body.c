/* The simplified mesh of a level set, against shapes whose distance is known. Lengths are in voxels. */
#include "geometry/body.h"
#include "io/export/stl.h"
#include "tests/closed_mesh.h"

enum { N = 96 };
static const double RADIUS = 30, WALL = 4, STRUT_RADIUS = 7;

static double wrapped(double offset)
{
    return remainder(offset, N);
}

/* It crosses every face, edge and corner of the cell. */
static double hollow_ball(const double at[3], int dim)
{
    const double radius =
        hypot(hypot(wrapped(at[0] - 20.3), wrapped(at[1] - 17.6)), dim == 3 ? wrapped(at[2] - 13.1) : 0);
    return WALL / 2 - fabs(radius - RADIUS);
}

static double diagonal_strut(const double at[3], int dim)
{
    return STRUT_RADIUS - hypot(wrapped(at[0] - at[1] - 0.3) / sqrt(2), dim == 3 ? wrapped(at[2] - 2.2) : 0);
}

typedef double distance_function(const double at[3], int dim);

static struct block sample(distance_function *distance, int dim)
{
    static double values[N * N * N];
    const struct block block = {.cell = {dim, {N, N, dim == 3 ? N : 1}, {N, N, dim == 3 ? N : 1}, false},
                                .repeat = {1, 1, 1},
                                .values = values,
                                .has_margins = true};
    for (int i = 0, v = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < block.cell.n[2]; k++)
                values[v++] = distance((const double[]){i + 0.5, j + 0.5, k + 0.5}, dim);
    return block;
}

/* Of the corners and the middles of the surface's triangles, or of the outline's segments. */
static double largest_distance(const struct mesh *mesh, distance_function *distance)
{
    const int dim = mesh->cell.dim;
    double largest = 0;
    for (const struct mesh_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        if (t->patch != PATCH_SURFACE)
            continue;
        double middle[3] = {0};
        for (int c = 0; c < dim; c++) {
            const double *corner = mesh->vertices[t->corners[c]].at;
            largest = fmax(largest, fabs(distance(corner, dim)));
            for (int axis = 0; axis < 3; axis++)
                middle[axis] += corner[axis] / dim;
        }
        largest = fmax(largest, fabs(distance(middle, dim)));
    }
    return largest;
}

/* Plain marching cubes has no fans, and so two triangles for each vertex on an edge of the grid. */
static double plain_triangles(const struct block *block)
{
    double count = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < block->cell.n[2]; k++) {
                const bool solid = block_value(block, i, j, k) > 0;
                count += 2 * ((solid != (block_value(block, i + 1, j, k) > 0)) +
                              (solid != (block_value(block, i, j + 1, k) > 0)) +
                              (solid != (block_value(block, i, j, k + 1) > 0)));
                /* The two sides of a sheet, or one cell's share of the caps of 2 x 2 x 2. */
                count += solid * (block->cell.dim == 2 ? 4 : 2 * ((i == 0) + (j == 0) + (k == 0)));
            }
    return count;
}

/* A block has no caps between its cells, so it is closed only if opposite faces match. */
static void check(distance_function *distance, int dim, double volume, double tolerance)
{
    struct block block = sample(distance, dim);
    block.repeat[0] = block.repeat[1] = 2;
    block.repeat[2] = dim - 1;
    const int cells = 4 * block.repeat[2];
    struct body body;
    struct stl_facts facts;
    REQUIRE_OK(body_create(&body, &block, true));
    REQUIRE_OK(stl_write(temp_path("block.stl"), &body, &facts));
    ASSERT_CLOSE(read_closed_mesh(temp_path("block.stl")).volume, cells * volume, dim == 3 ? 4e-3 : 1e-4);
    ASSERT_NEAR(largest_distance(&body.mesh, distance), 0, tolerance);
    ASSERT_NEAR((double)facts.triangles / cells / plain_triangles(&block), 0, 0.2);
    body_release(&body);
}

static void a_thin_shell_keeps_its_wall(void)
{
    check(hollow_ball, 3, 4 * M_PI / 3 * (pow(RADIUS + WALL / 2, 3) - pow(RADIUS - WALL / 2, 3)), 0.015 * WALL);
}

static void a_strut_stays_round(void)
{
    check(diagonal_strut, 3, M_PI * STRUT_RADIUS * STRUT_RADIUS * N * sqrt(2), 0.01 * STRUT_RADIUS);
}

static void a_flat_ring_keeps_its_wall(void)
{
    check(hollow_ball, 2, 2 * M_PI * RADIUS * WALL, 0.01 * WALL);
}

static void the_width_is_that_of_the_nearer_side(void)
{
    struct block block = sample(hollow_ball, 2);
    const double outside[3] = {20.3 + RADIUS + WALL / 2, 17.6, 0}, normal[3] = {1, 0, 0};
    ASSERT_NEAR(block_width(&block, outside, normal, 8), WALL, 0.01);
    ASSERT_NEAR(block_width(&block, outside, normal, 3), 3, 0);
    for (int v = 0; v < N * N; v++)
        block.values[v] *= -1;
    ASSERT_NEAR(block_width(&block, outside, (const double[]){-1, 0, 0}, 8), WALL, 0.01);
}

int main(void)
{
    const struct test tests[] = {TEST(a_thin_shell_keeps_its_wall), TEST(a_strut_stays_round),
                                 TEST(a_flat_ring_keeps_its_wall), TEST(the_width_is_that_of_the_nearer_side)};
    return RUN_TESTS("body", tests);
}
