#include "geometry/body.h"

#include "base/error.h"
#include "geometry/decimate.h"
#include "geometry/graded_cell.h"
#include "geometry/surface.h"

#include <stdlib.h>

static int mesh_cell(struct mesh *mesh, const struct block *block)
{
    TRY(surface_mesh(mesh, block));
    return decimate(mesh, block);
}

int body_create(struct body *body, const struct block *block, bool keep_fragments)
{
    *body = (struct body){.block = block};
    if (block->grading)
        return parts_find_graded(&body->parts, block, keep_fragments);
    TRY(mesh_cell(&body->mesh, block));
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

static struct position place(const struct block *block, const int copy[3], const struct mesh_vertex *vertex)
{
    struct position point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = (copy[axis] * block->cell.n[axis] + vertex->at[axis]) / block_voxels(block, axis) *
                         block_length(block, axis);
    return point;
}

static void extrude(const struct position low[3], bool is_wall, double thickness, const struct body_visitor *visit)
{
    struct position high[3] = {low[0], low[1], low[2]};
    high[0].at[2] = high[1].at[2] = high[2].at[2] = thickness;
    visit->triangle((const struct position[]){low[0], low[1], is_wall ? high[1] : low[2]}, visit->closure);
    visit->triangle((const struct position[]){high[1], high[0], is_wall ? low[0] : high[2]}, visit->closure);
}

/* Without `kept`, all pieces are. */
static int visit_copy(const struct block *block, const struct mesh *mesh, const int copy[3], const bool *kept,
                      const struct body_visitor *visit)
{
    unsigned outer = PATCH_SURFACE;
    for (int axis = 0; axis < 3; axis++)
        outer |= (unsigned)((copy[axis] == 0) | (copy[axis] == block->repeat[axis] - 1) << 1) << 2 * axis;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corners = mesh->triangles[t].corners;
        if (!(mesh->triangles[t].patch & outer) || (kept && !kept[mesh->vertices[corners[0]].piece]))
            continue;
        struct position points[3];
        for (int c = 0; c < 3; c++)
            points[c] = place(block, copy, &mesh->vertices[corners[c]]);
        if (visit->segment && corners[2] == MESH_ABOVE)
            visit->segment(points[0], points[1], visit->closure);
        if (visit->triangle && mesh->cell.dim == 2)
            extrude(points, corners[2] == MESH_ABOVE, mesh->cell.length[2], visit);
        else if (visit->triangle)
            visit->triangle(points, visit->closure);
    }
    return visit->end_cell(visit->closure);
}

static int visit_copies(const struct body *body, const struct body_visitor *visit)
{
    const int *repeat = body->block->repeat;
    const bool *kept = body->parts.kept;
    for (int i = 0; i < repeat[0]; i++)
        for (int j = 0; j < repeat[1]; j++)
            for (int k = 0; k < repeat[2]; k++, kept += body->mesh.piece_count)
                TRY(visit_copy(body->block, &body->mesh, (const int[]){i, j, k}, kept, visit));
    return STARCELL_OK;
}

/* Visits the cells at the steps first, first + stride, and so on. `kept` is NULL unless those are all. */
static int visit_graded(const struct block *block, size_t first, size_t stride, const bool *kept,
                        const struct body_visitor *visit)
{
    struct graded_cell cell;
    struct mesh mesh = {0};
    int status = graded_cell_create(&cell, block);
    for (size_t step = first; step < grading_cell_count(block->grading) && status == STARCELL_OK; step += stride) {
        if (graded_cell_move(&cell, step)) {
            surface_release(&mesh);
            status = mesh_cell(&mesh, &cell.block);
        }
        if (status == STARCELL_OK)
            status = visit_copy(block, &mesh, cell.at, kept, visit);
        kept = kept ? kept + mesh.piece_count : NULL;
    }
    surface_release(&mesh);
    graded_cell_release(&cell);
    return status;
}

int body_visit(const struct body *body, const struct body_visitor *visit)
{
    return body->block->grading ? visit_graded(body->block, 0, 1, body->parts.kept, visit) : visit_copies(body, visit);
}

struct census {
    double triangles, cells;
};

static void count_triangle(const struct position corners[3], void *census)
{
    (void)corners;
    ((struct census *)census)->triangles++;
}

static int count_cell(void *census)
{
    ((struct census *)census)->cells++;
    return STARCELL_OK;
}

int body_estimate_triangles(const struct block *block, double *triangles)
{
    enum { MOST_SAMPLES = 7, LEAST_STRIDE = 97 }; /* the samples add about 1 % to the meshing */
    const size_t cells = grading_cell_count(block->grading), stride = cells / MOST_SAMPLES + LEAST_STRIDE;
    struct census census = {0};
    TRY(visit_graded(block, (stride < cells ? stride : cells) / 2, stride, NULL,
                     &(struct body_visitor){.triangle = count_triangle, .end_cell = count_cell, .closure = &census}));
    *triangles = census.triangles / census.cells * (double)cells;
    return STARCELL_OK;
}
