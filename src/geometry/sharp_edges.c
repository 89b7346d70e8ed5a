#include "geometry/sharp_edges.h"

#include "codelets/geometry/vector3.h"

#include <math.h>

enum { MOST_EDGES = 256 }; /* a mesh with more near a point resolves its shape there */
static const double REACH = 2, SHARP_COSINE = 0.906;

/* A side of a triangle, with its corners from the point. */
struct side {
    const float *from, *to;
    double at[3][3], normal[3];
};

static struct side side_of(float (*corners)[3], int first, const struct grid *grid, const double point[3])
{
    struct side side = {.from = corners[first], .to = corners[(first + 1) % 3]};
    for (int k = 0; k < 9; k++) {
        const int axis = k % 3;
        side.at[k / 3][axis] = corners[(first + k / 3) % 3][axis] * grid->length[axis] -
                               (axis < grid->dim ? point[axis] : grid->length[axis] / 2);
    }
    triangle_normal(side.normal, side.at[0], side.at[1], side.at[2]);
    return side;
}

static bool passes_within(const struct side *side, double reach)
{
    double along[3], nearest[3] = {side->at[0][0], side->at[0][1], side->at[0][2]};
    subtract3(along, side->at[1], side->at[0]);
    add3(nearest, fmin(fmax(-dot3(nearest, along) / dot3(along, along), 0), 1), along);
    return length3(nearest) <= reach;
}

static bool is_same_corner(const float *a, const float *b)
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool meet_sharply(const struct side *a, const struct side *b)
{
    double beyond[3];
    subtract3(beyond, b->at[2], a->at[0]);
    return is_same_corner(a->from, b->to) && is_same_corner(a->to, b->from) && dot3(a->normal, beyond) > 0 &&
           dot3(a->normal, b->normal) < SHARP_COSINE * length3(a->normal) * length3(b->normal);
}

bool mesh_has_sharp_edge_at(const struct triangles *mesh, const struct grid *grid, const double point[3])
{
    struct side near[MOST_EDGES];
    int count = 0;
    for (size_t k = 0; k < 3 * mesh->count && count < MOST_EDGES; k++) {
        near[count] = side_of(mesh->corners[k / 3], (int)(k % 3), grid, point);
        if (!passes_within(&near[count], REACH * grid_largest_spacing(grid)))
            continue;
        for (int other = 0; other < count; other++)
            if (meet_sharply(&near[count], &near[other]))
                return true;
        count++;
    }
    return false;
}
