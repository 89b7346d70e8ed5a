#include "geometry/surface.h"

#include "base/text.h"
#include "codelets/geometry/cube.h"
#include "geometry/samples.h"

#include <stdlib.h>
#include <string.h>

/* A sample has a vertex on each of the edges that start from it, and one of its own. */
enum { OWN_SLOT = 3, SLOTS = 4, BASE_FACE = 4, MOST_PER_CUBE = 64 };

struct mesher {
    struct mesh *mesh;
    struct samples samples;
    uint32_t *slots; /* of two planes of samples; 0 until the vertex is made */
    size_t vertex_room, triangle_room;
};

struct cube {
    int samples[CUBE_CORNERS][3];
    double values[CUBE_CORNERS];
};

static uint32_t add_vertex(struct mesh *mesh, struct mesh_vertex vertex)
{
    vertex.image = mesh->vertex_count;
    mesh->vertices[mesh->vertex_count] = vertex;
    return mesh->vertex_count++;
}

static void add_triangle(struct mesh *mesh, uint32_t a, uint32_t b, uint32_t c, unsigned patch)
{
    mesh->triangles[mesh->triangle_count++] = (struct mesh_triangle){{a, b, c}, patch};
}

static uint32_t *plane_slots(const struct mesher *mesher, int plane)
{
    return mesher->slots + plane % 2 * SLOTS * grid_plane_points(&mesher->samples.grid);
}

static uint32_t vertex_at(struct mesher *mesher, const struct cube *cube, int point)
{
    const struct samples *samples = &mesher->samples;
    const int kind = point < CUBE_EDGE_POINTS ? point % 3 : OWN_SLOT;
    const int corner = kind == OWN_SLOT ? point - CUBE_EDGE_POINTS : point / 3, *sample = cube->samples[corner];
    uint32_t *slot =
        &plane_slots(mesher, sample[0])[((size_t)sample[1] * samples->grid.n[2] + sample[2]) * SLOTS + kind];
    if (*slot)
        return *slot;
    const int solid_corner = cube->values[corner] > 0 ? corner : corner | 1 << kind;
    struct mesh_vertex vertex = {.piece = samples_piece(samples, cube->samples[solid_corner]) - 1,
                                 .patches = kind == OWN_SLOT ? 0 : PATCH_SURFACE};
    double share[3];
    cube_point(cube->values, point, share);
    for (int axis = 0; axis < 3; axis++) {
        vertex.at[axis] = samples_position(samples, axis, sample[axis]);
        if (axis == kind)
            vertex.at[axis] += share[axis] * (samples_position(samples, axis, sample[axis] + 1) - vertex.at[axis]);
        else if (sample[axis] == 0 || sample[axis] == samples->grid.n[axis] - 1)
            vertex.patches |= 1U << (2 * axis + (sample[axis] > 0));
    }
    return *slot = add_vertex(mesher->mesh, vertex);
}

static void add_surface(struct mesher *mesher, const struct cube *cube, const struct cube_polygon *polygon)
{
    struct mesh *mesh = mesher->mesh;
    struct mesh_vertex mean = {.patches = PATCH_SURFACE};
    uint32_t loop[MAX_POLYGON_POINTS] = {0};
    for (int p = 0; p < polygon->count; p++) {
        loop[p] = vertex_at(mesher, cube, polygon->points[p]);
        mean.piece = mesh->vertices[loop[p]].piece;
        for (int axis = 0; axis < 3; axis++)
            mean.at[axis] += mesh->vertices[loop[p]].at[axis] / polygon->count;
    }
    mesh->plain_count += polygon->count - 2;
    if (polygon->count == 3) {
        add_triangle(mesh, loop[0], loop[1], loop[2], PATCH_SURFACE);
        return;
    }
    const uint32_t centre = add_vertex(mesh, mean);
    for (int p = 0; p < polygon->count; p++)
        add_triangle(mesh, centre, loop[p], loop[(p + 1) % polygon->count], PATCH_SURFACE);
}

/* A cap is flat and convex. In 2D, its edges on the surface or on another face carry the walls. */
static void add_cap(struct mesher *mesher, const struct cube *cube, const struct cube_polygon *polygon, int face)
{
    struct mesh *mesh = mesher->mesh;
    uint32_t loop[MAX_POLYGON_POINTS] = {0};
    for (int p = 0; p < polygon->count; p++)
        loop[p] = vertex_at(mesher, cube, polygon->points[p]);
    for (int p = 2; p < polygon->count; p++)
        add_triangle(mesh, loop[0], loop[p - 1], loop[p], 1U << face);
    for (int p = 0; p < polygon->count && mesh->cell.dim == 2; p++) {
        const uint32_t from = loop[(p + 1) % polygon->count], to = loop[p];
        const unsigned wall = mesh->vertices[from].patches & mesh->vertices[to].patches & ~(unsigned)PATCH_BASE;
        if (wall)
            add_triangle(mesh, from, to, MESH_ABOVE, wall);
    }
}

/* Makes room for one more cube, and returns the array, or NULL. */
static void *with_room(void *array, size_t *room, size_t count, size_t size)
{
    if (count + MOST_PER_CUBE <= *room)
        return array;
    *room = 2 * (count + MOST_PER_CUBE);
    void *grown = count < INT32_MAX / 3 ? realloc(array, *room * size) : NULL;
    if (!grown)
        free(array);
    return grown;
}

static int make_room(struct mesher *mesher)
{
    struct mesh *mesh = mesher->mesh;
    mesh->vertices = with_room(mesh->vertices, &mesher->vertex_room, mesh->vertex_count, sizeof *mesh->vertices);
    mesh->triangles = with_room(mesh->triangles, &mesher->triangle_room, mesh->triangle_count, sizeof *mesh->triangles);
    return mesh->vertices && mesh->triangles
               ? STARCELL_OK
               : fail(STARCELL_ERR_RESOURCES, "there is too little memory for more than %u triangles",
                      mesh->triangle_count);
}

static int add_cube(struct mesher *mesher, int i, int j, int k)
{
    const struct samples *samples = &mesher->samples;
    const int dim = samples->grid.dim, first[3] = {i, j, k};
    struct cube cube;
    unsigned solid = 0, caps = dim == 2 ? PATCH_BASE : 0;
    for (int c = 0; c < CUBE_CORNERS; c++) {
        memcpy(cube.samples[c], (const int[]){i + (c & 1), j + (c >> 1 & 1), dim == 3 ? k + (c >> 2) : 0},
               sizeof first);
        solid |= (unsigned)(samples_piece(samples, cube.samples[c]) != 0) << c;
    }
    for (int face = 0; face < CUBE_FACES && dim == 3; face++)
        caps |= (unsigned)(first[face / 2] == (face % 2 ? samples->grid.n[face / 2] - 2 : 0)) << face;
    if (solid == 0 || (solid == (1U << CUBE_CORNERS) - 1 && !caps))
        return STARCELL_OK;

    TRY(make_room(mesher));
    for (int c = 0; c < CUBE_CORNERS; c++)
        cube.values[c] = samples_value(samples, cube.samples[c]);
    struct cube_polygon polygons[MAX_CUBE_POLYGONS];
    for (int p = dim == 3 ? cube_surface(solid, polygons) : 0; p-- > 0;)
        add_surface(mesher, &cube, &polygons[p]);
    for (int face = 0; face < CUBE_FACES; face++)
        for (int p = caps >> face & 1 ? cube_cap(solid, face, polygons) : 0; p-- > 0;)
            add_cap(mesher, &cube, &polygons[p], face);
    return STARCELL_OK;
}

struct tiled_vertex {
    struct position position;
    uint32_t index;
};

static int link_images(struct mesh *mesh)
{
    struct tiled_vertex *list = calloc(mesh->vertex_count, sizeof *list);
    if (!list)
        return fail_memory();
    size_t count = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        const struct mesh_vertex *vertex = &mesh->vertices[v];
        if (__builtin_popcount(vertex->patches) < 2)
            continue;
        for (int axis = 0; axis < 3; axis++)
            list[count].position.at[axis] = vertex->patches >> 2 * axis & 2 ? 0 : vertex->at[axis];
        list[count++].index = v;
    }
    qsort(list, count, sizeof *list, compare_positions);
    for (size_t v = 1; v < count; v++)
        if (compare_positions(&list[v - 1], &list[v]) == 0) {
            mesh->vertices[list[v].index].image = mesh->vertices[list[v - 1].index].image;
            mesh->vertices[list[v - 1].index].image = list[v].index;
        }
    free(list);
    return STARCELL_OK;
}

static int march(struct mesher *mesher, const struct block *block)
{
    struct mesh *mesh = mesher->mesh;
    TRY(samples_take(&mesher->samples, block));
    const struct grid *grid = &mesher->samples.grid;
    const size_t plane_size = SLOTS * grid_plane_points(grid) * sizeof *mesher->slots;
    mesh->piece_count = mesher->samples.piece_count;
    mesh->piece_voxels = calloc((size_t)mesh->piece_count + 1, sizeof *mesh->piece_voxels);
    mesher->slots = calloc(2, plane_size);
    if (!mesh->piece_voxels || !mesher->slots)
        return fail_memory();
    samples_count_voxels(&mesher->samples, mesh->piece_voxels);
    TRY(make_room(mesher));
    add_vertex(mesh, (struct mesh_vertex){0}); /* MESH_ABOVE */
    for (int i = 0; i + 1 < grid->n[0]; i++) {
        memset(plane_slots(mesher, i + 1), 0, plane_size);
        for (int j = 0; j + 1 < grid->n[1]; j++)
            for (int k = 0; k == 0 || k + 1 < grid->n[2]; k++)
                TRY(add_cube(mesher, i, j, k));
    }
    return mesh->is_graded ? STARCELL_OK : link_images(mesh);
}

int surface_mesh(struct mesh *mesh, const struct block *block)
{
    *mesh = (struct mesh){.cell = block->cell, .is_graded = block->rimmed != NULL};
    struct mesher mesher = {.mesh = mesh};
    const int status = march(&mesher, block);
    free(mesher.samples.pieces);
    free(mesher.slots);
    return status;
}

void surface_release(struct mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
    free(mesh->piece_voxels);
}
