#include "codelets/geometry/shares.h"

#include "codelets/geometry/cube.h"
#include "codelets/geometry/raster.h"
#include "runtime/task/task.h"

#include <math.h>

enum { SHARES, LEVEL_SET, OPERANDS };
enum { BOTTOM_FACE = 4, ALL_SOLID = (1 << CUBE_CORNERS) - 1 };

/* A cube between the centres of eight voxels, in the raster's coordinates. */
struct placed_cube {
    double values[CUBE_CORNERS], origin[3], size[3];
};

static void add_polygon(const struct raster *raster, const struct placed_cube *cube, const struct cube_polygon *polygon)
{
    double points[MAX_POLYGON_POINTS][3], mean[3] = {0};
    for (int p = 0; p < polygon->count; p++) {
        cube_point(cube->values, polygon->points[p], points[p]);
        for (int a = 0; a < 3; a++) {
            points[p][a] = cube->origin[a] + cube->size[a] * points[p][a];
            mean[a] += points[p][a] / polygon->count;
        }
    }
    struct facet facet;
    facet.count = 3;
    for (int p = 0; p < polygon->count; p++) {
        for (int a = 0; a < 3; a++) {
            facet.at[0][a] = mean[a];
            facet.at[1][a] = points[p][a];
            facet.at[2][a] = points[(p + 1) % polygon->count][a];
        }
        raster_add(raster, &facet);
    }
}

/* The cubes along the columns. The first lies across the cell's face, and its cap closes the surface. */
static void add_cubes(const struct raster *raster, struct placed_cube *cube, const double *const rows[4], int columns)
{
    struct cube_polygon polygons[MAX_CUBE_POLYGONS];
    unsigned solid = 0;
    for (int c = 0; c < 4; c++)
        solid |= (unsigned)(rows[c][columns - 1] > 0) << (4 + c);
    for (int z = -1; z < columns; z++) {
        const int below = z < 0 ? columns - 1 : z, above = z + 1 < columns ? z + 1 : 0;
        solid >>= 4;
        for (int c = 0; c < 4; c++)
            solid |= (unsigned)(rows[c][above] > 0) << (4 + c);
        if (solid == 0 || (solid == ALL_SOLID && z >= 0))
            continue;
        for (int c = 0; c < CUBE_CORNERS; c++)
            cube->values[c] = rows[c % 4][c < 4 ? below : above];
        cube->origin[2] = (z + 0.5) * cube->size[2];
        for (int p = cube_surface(solid, polygons); p-- > 0;)
            add_polygon(raster, cube, &polygons[p]);
        for (int p = z < 0 ? cube_cap(solid, BOTTOM_FACE, polygons) : 0; p-- > 0;)
            add_polygon(raster, cube, &polygons[p]);
    }
}

/* A 2D level set has one row, and is a prism along it. */
static void level_set_cpu(const struct kernel_call *call)
{
    const struct raster raster = raster_of(call);
    const struct shape to = call->operands[SHARES].shape, from = call->operands[LEVEL_SET].shape;
    struct placed_cube cube = {
        .size = {(double)to.planes / from.planes, (double)to.rows / from.rows, (double)to.columns / from.columns}};
    for (int x = (int)floor(call->first / cube.size[0] - 0.5); (x + 0.5) * cube.size[0] < call->first + call->count;
         x++)
        for (int y = -1; y < from.rows; y++) {
            const double *rows[4];
            for (int c = 0; c < 4; c++)
                rows[c] = (const double *)plane_at(&call->operands[LEVEL_SET], x + (c & 1)) +
                          (size_t)wrap_index(y + c / 2, from.rows) * from.columns;
            cube.origin[0] = (x + 0.5) * cube.size[0];
            cube.origin[1] = (y + 0.5) * cube.size[1];
            add_cubes(&raster, &cube, rows, from.columns);
        }
    raster_finish(&raster);
}

struct mesh_arguments {
    struct triangles mesh;
    int dim;
};

/* The wall that stands on a triangle's cut at half height, with the mesh's y along the columns. */
static void find_section(struct facet *wall, float (*corners)[3], struct shape shape)
{
    *wall = (struct facet){0};
    for (int c = 0; c < 3; c++) {
        const float *from = corners[c], *to = corners[(c + 1) % 3];
        const bool rises = to[2] > 0.5;
        if ((from[2] > 0.5) == rises)
            continue;
        const double share = (0.5 - from[2]) / ((double)to[2] - from[2]);
        for (int row = 0; row < 2; row++) {
            double *at = wall->at[rises ? 3 - row : row];
            at[0] = (from[0] + share * ((double)to[0] - from[0])) * shape.planes;
            at[1] = row;
            at[2] = (from[1] + share * ((double)to[1] - from[1])) * shape.columns;
        }
        wall->count = 4;
    }
}

static void mesh_cpu(const struct kernel_call *call)
{
    const struct mesh_arguments *arguments = call->arguments;
    const struct raster raster = raster_of(call);
    const struct shape shape = call->operands[SHARES].shape;
    const double counts[3] = {shape.planes, shape.rows, shape.columns};
    struct facet facet = {.count = 3};
    for (size_t t = 0; t < arguments->mesh.count; t++) {
        float(*corners)[3] = arguments->mesh.corners[t];
        if (arguments->dim == 2)
            find_section(&facet, corners, shape);
        for (int i = 0; arguments->dim == 3 && i < 9; i++)
            facet.at[i / 3][i % 3] = corners[i / 3][i % 3] * counts[i % 3];
        raster_add(&raster, &facet);
    }
    raster_finish(&raster);
}

static struct codelet level_set_codelet = {.name = "shares_of_level_set", .cpu = level_set_cpu};
REGISTER_CODELET(level_set_codelet)
static struct codelet mesh_codelet = {.name = "shares_of_mesh", .cpu = mesh_cpu};
REGISTER_CODELET(mesh_codelet)

int submit_level_set_shares(struct field *shares, const struct field *level_set)
{
    const struct operand operands[OPERANDS] = {
        [SHARES] = {.field = shares, .access = ACCESS_WRITE}, [LEVEL_SET] = {level_set, ACCESS_READ, 2, 2}};
    return submit_tasks(&level_set_codelet, operands, OPERANDS, NULL, 0);
}

int submit_mesh_shares(struct field *shares, const struct triangles *mesh, int dim)
{
    const struct mesh_arguments arguments = {*mesh, dim};
    return submit_tasks(&mesh_codelet, &(struct operand){.field = shares, .access = ACCESS_WRITE}, 1, &arguments,
                        sizeof arguments);
}
