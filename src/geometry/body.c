#include "geometry/body.h"

#include "base/error.h"
#include "geometry/decimate.h"
#include "geometry/surface.h"

#include <stdlib.h>

int body_create(struct body *body, const struct block *block, bool keep_fragments)
{
    *body = (struct body){.block = block};
    TRY(surface_mesh(&body->mesh, block));
    TRY(decimate(&body->mesh, block));
    const double triangles = (double)block->repeat[0] * block->repeat[1] * block->repeat[2] * body->mesh.triangle_count;
    if (triangles > INT32_MAX)
        return fail(STARCELL_ERR_RESOURCES, "the block would have about %.2g triangles; lower --repeat", triangles);
    return parts_find(&body->parts, &body->mesh, block->repeat, keep_fragments);
}

void body_release(struct body *body)
{
    surface_release(&body->mesh);
    free(body->parts.kept);
}

struct visitors {
    triangle_visitor *triangle;
    segment_visitor *segment;
    void *closure;
};

static struct position place(const struct body *body, const int copy[3], uint32_t vertex)
{
    const struct block *block = body->block;
    struct position point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = (copy[axis] * block->cell.n[axis] + body->mesh.vertices[vertex].at[axis]) /
                         block_voxels(block, axis) * block_length(block, axis);
    return point;
}

static void extrude(const struct position low[3], bool is_wall, double thickness, const struct visitors *visit)
{
    struct position high[3] = {low[0], low[1], low[2]};
    high[0].at[2] = high[1].at[2] = high[2].at[2] = thickness;
    visit->triangle((const struct position[]){low[0], low[1], is_wall ? high[1] : low[2]}, visit->closure);
    visit->triangle((const struct position[]){high[1], high[0], is_wall ? low[0] : high[2]}, visit->closure);
}

static void visit_copy(const struct body *body, const int copy[3], const bool *kept, const struct visitors *visit)
{
    const struct mesh *mesh = &body->mesh;
    unsigned outer = PATCH_SURFACE;
    for (int axis = 0; axis < 3; axis++)
        outer |= (unsigned)((copy[axis] == 0) | (copy[axis] == body->block->repeat[axis] - 1) << 1) << 2 * axis;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corners = mesh->triangles[t].corners;
        if (!(mesh->triangles[t].patch & outer) || !kept[mesh->vertices[corners[0]].piece])
            continue;
        const struct position points[3] = {place(body, copy, corners[0]), place(body, copy, corners[1]),
                                           place(body, copy, corners[2])};
        if (visit->segment && corners[2] == MESH_ABOVE)
            visit->segment(points[0], points[1], visit->closure);
        if (visit->triangle && mesh->cell.dim == 2)
            extrude(points, corners[2] == MESH_ABOVE, mesh->cell.length[2], visit);
        else if (visit->triangle)
            visit->triangle(points, visit->closure);
    }
}

static void visit_copies(const struct body *body, const struct visitors *visit)
{
    const int *repeat = body->block->repeat;
    const bool *kept = body->parts.kept;
    for (int i = 0; i < repeat[0]; i++)
        for (int j = 0; j < repeat[1]; j++)
            for (int k = 0; k < repeat[2]; k++, kept += body->mesh.piece_count)
                visit_copy(body, (const int[]){i, j, k}, kept, visit);
}

void body_visit_triangles(const struct body *body, triangle_visitor *visit, void *closure)
{
    visit_copies(body, &(struct visitors){.triangle = visit, .closure = closure});
}

void body_visit_outline(const struct body *body, segment_visitor *visit, void *closure)
{
    visit_copies(body, &(struct visitors){.segment = visit, .closure = closure});
}
