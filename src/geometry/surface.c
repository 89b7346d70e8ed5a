#include "geometry/surface.h"

#include <math.h>
#include <stdbool.h>

/* Corner c of a cube lies at offset (c & 1, c >> 1 & 1, c >> 2). An edge is named 3 c + axis by its lower corner. */
enum { CORNERS = 8, FACES = 6, EDGE_NAMES = 24, NO_EDGE = -1, LONGEST_LOOP = 12 };

/* Face 2 axis + side, anticlockwise from outside. */
static const int face_corners[FACES][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                           {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

/* A vertex keeps this share of its edge from the ends, so that no triangle degenerates in float32. */
static const double END_GAP = 0.05;

struct mesher {
    const struct block *block;
    const unsigned char *solid;
    triangle_visitor *visit;
    void *closure;
    int voxels[3], cubes[3];
};

struct cube {
    int voxel[3][2];
    double position[3][2];
    unsigned solid; /* one bit per corner */
};

static bool is_solid(const struct cube *cube, int corner)
{
    return cube->solid >> corner & 1;
}

static int edge_between(int a, int b)
{
    return 3 * (a & b) + (a ^ b) / 2;
}

static double margin_at(const struct mesher *mesher, const struct cube *cube, int c)
{
    return fabs(block_value(mesher->block, cube->voxel[0][c & 1], cube->voxel[1][c >> 1 & 1], cube->voxel[2][c >> 2]));
}

static struct vertex corner_vertex(const struct cube *cube, int c)
{
    return (struct vertex){
        {(float)cube->position[0][c & 1], (float)cube->position[1][c >> 1 & 1], (float)cube->position[2][c >> 2]}};
}

static struct vertex edge_vertex(const struct mesher *mesher, const struct cube *cube, int edge)
{
    const int corner = edge / 3, axis = edge % 3;
    const double near = margin_at(mesher, cube, corner), far = margin_at(mesher, cube, corner | 1 << axis);
    const double share = fmin(fmax(near / (near + far), END_GAP), 1 - END_GAP);
    struct vertex vertex = corner_vertex(cube, corner);
    vertex.at[axis] = (float)(cube->position[axis][0] + share * (cube->position[axis][1] - cube->position[axis][0]));
    return vertex;
}

static void emit_fan(const struct mesher *mesher, const struct vertex *polygon, int count)
{
    for (int v = 2; v < count; v++)
        mesher->visit(polygon[0], polygon[v - 1], polygon[v], mesher->closure);
}

/* A long loop may cross one face twice. A fan would then put edges into that face, where the next cube has its own. */
static void emit_loop(const struct mesher *mesher, const struct vertex *loop, int count)
{
    if (count < 6) {
        emit_fan(mesher, loop, count);
        return;
    }
    struct vertex centre;
    for (int axis = 0; axis < 3; axis++) {
        double sum = 0;
        for (int v = 0; v < count; v++)
            sum += loop[v].at[axis];
        centre.at[axis] = (float)(sum / count);
    }
    for (int v = 0; v < count; v++)
        mesher->visit(centre, loop[v], loop[(v + 1) % count], mesher->closure);
}

/* Consecutive solid corners of a face, and the edges by which its outline enters and leaves them. */
struct run {
    int count, corners[4], entry, exit;
};

/* The run that starts after corner `before` of the face; it is empty if none does. */
static struct run run_after(const struct cube *cube, int face, int before)
{
    const int *corners = face_corners[face];
    struct run run = {0};
    if (is_solid(cube, corners[before]))
        return run;
    int next = (before + 1) % 4;
    run.entry = edge_between(corners[before], corners[next]);
    for (; run.count < 3 && is_solid(cube, corners[next]); next = (next + 1) % 4) {
        run.corners[run.count++] = corners[next];
        run.exit = edge_between(corners[next], corners[(next + 1) % 4]);
    }
    return run;
}

/* Each run is cut off by one segment, and the segments of all faces join into loops. */
static void emit_inner_surface(const struct mesher *mesher, const struct cube *cube)
{
    int next[EDGE_NAMES];
    for (int edge = 0; edge < EDGE_NAMES; edge++)
        next[edge] = NO_EDGE;
    for (int side = 0; side < 4 * FACES; side++) {
        const struct run run = run_after(cube, side / 4, side % 4);
        if (run.count > 0)
            next[run.entry] = run.exit;
    }
    for (int first = 0; first < EDGE_NAMES; first++) {
        struct vertex loop[LONGEST_LOOP];
        int count = 0;
        for (int edge = first; next[edge] != NO_EDGE;) {
            loop[count++] = edge_vertex(mesher, cube, edge);
            const int following = next[edge];
            next[edge] = NO_EDGE;
            edge = following;
        }
        emit_loop(mesher, loop, count);
    }
}

static void emit_cap(const struct mesher *mesher, const struct cube *cube, int face)
{
    struct vertex polygon[5];
    int count = 0;
    for (; count < 4 && is_solid(cube, face_corners[face][count]); count++)
        polygon[count] = corner_vertex(cube, face_corners[face][count]);
    if (count == 4)
        emit_fan(mesher, polygon, count);
    for (int before = 0; before < 4; before++) {
        const struct run run = run_after(cube, face, before);
        if (run.count == 0)
            continue;
        polygon[0] = edge_vertex(mesher, cube, run.entry);
        for (int c = 0; c < run.count; c++)
            polygon[c + 1] = corner_vertex(cube, run.corners[c]);
        polygon[run.count + 1] = edge_vertex(mesher, cube, run.exit);
        emit_fan(mesher, polygon, run.count + 2);
    }
}

static void place_end(const struct mesher *mesher, struct cube *cube, int axis, int end, int point)
{
    /* The first and the last point along an axis lie on the block's faces, and repeat the voxel beside them. */
    const int voxels = mesher->voxels[axis];
    const bool first = point == 0, last = point == mesher->cubes[axis];
    cube->voxel[axis][end] = first ? 0 : last ? voxels - 1 : point - 1;
    cube->position[axis][end] = block_length(mesher->block, axis) * (first ? 0 : last ? 1 : (point - 0.5) / voxels);
}

/* Not a loop over the ends: GCC 12.2 at -O2 loses the stores of such a loop. */
static void place_cube(const struct mesher *mesher, struct cube *cube, int axis, int index)
{
    place_end(mesher, cube, axis, 0, index);
    place_end(mesher, cube, axis, 1, index + 1);
}

static void emit_cube(const struct mesher *mesher, struct cube *cube, const int index[3])
{
    cube->solid = 0;
    for (int c = 0; c < CORNERS; c++) {
        const size_t row = (size_t)cube->voxel[0][c & 1] * mesher->voxels[1] + cube->voxel[1][c >> 1 & 1];
        cube->solid |= (unsigned)mesher->solid[row * mesher->voxels[2] + cube->voxel[2][c >> 2]] << c;
    }
    if (cube->solid == 0)
        return;
    if (cube->solid != (1U << CORNERS) - 1)
        emit_inner_surface(mesher, cube);
    for (int face = 0; face < FACES; face++)
        if (index[face / 2] == (face % 2 ? mesher->cubes[face / 2] - 1 : 0))
            emit_cap(mesher, cube, face);
}

void surface_visit(const struct block *block, const unsigned char *solid, triangle_visitor *visit, void *closure)
{
    struct mesher mesher = {block, solid, visit, closure, {0}, {0}};
    for (int axis = 0; axis < 3; axis++) {
        mesher.voxels[axis] = block_voxels(block, axis);
        mesher.cubes[axis] = axis < block->cell.dim ? mesher.voxels[axis] + 1 : 1;
    }
    struct cube cube = {0};
    for (int i = 0; i < mesher.cubes[0]; i++) {
        place_cube(&mesher, &cube, 0, i);
        for (int j = 0; j < mesher.cubes[1]; j++) {
            place_cube(&mesher, &cube, 1, j);
            for (int k = 0; k < mesher.cubes[2]; k++) {
                place_cube(&mesher, &cube, 2, k);
                emit_cube(&mesher, &cube, (const int[]){i, j, k});
            }
        }
    }
}
