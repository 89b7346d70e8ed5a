#include "geometry/decimate.h"

#include "base/text.h"
#include "geometry/collapse.h"

#include <math.h>
#include <stdlib.h>

/* A tolerance limits the root of a collapse's error. The widest one falls with the voxels along the cell's edge. */
static const double FIRST_TOLERANCE = 0.01, WIDEST_TOLERANCE = 1.5, WIDEST_PER_EDGE = 0.012;
/* By dimension. Facets soften a 3D part, so it keeps nearly a fifth of the triangles. */
static const double REDUCTION[] = {[2] = 6.5, [3] = 5.2};

/* Sweeps with a rising limit take the place of a priority queue, and keep to the order of the memory. */
struct progress {
    float least_error; /* of the vertex's collapses, or less */
    int moved;         /* the last sweep in which it did; once in each keeps the triangles even */
};

static void mark_changed(const struct collapser *collapser, struct progress *progress, uint32_t vertex, int sweep)
{
    uint32_t image = vertex;
    do {
        struct star star;
        find_star(collapser, image, &star);
        for (int s = 0; s < star.count; s++)
            progress[star.spokes[s].neighbour].least_error = 0;
        progress[image] = (struct progress){0, sweep};
        image = collapser->mesh->vertices[image].image;
    } while (image != vertex);
}

static bool remove_vertex(struct collapser *collapser, struct progress *progress, uint32_t vertex, double limit,
                          int sweep)
{
    const struct mesh_vertex *vertices = collapser->mesh->vertices;
    struct collapse plans[MAX_VALENCE];
    struct star star;
    find_star(collapser, vertex, &star);
    int count = 0;
    double least = INFINITY;
    for (int s = 0; s < star.count; s++) {
        const uint32_t to = star.spokes[s].neighbour;
        if (to < vertex && vertices[to].patches == vertices[vertex].patches)
            continue; /* the same collapse as from its other end */
        const struct collapse plan =
            progress[to].moved == sweep ? (struct collapse){.error = limit} : collapse_plan(collapser, &star, to);
        if (plan.error >= limit) {
            least = fmin(least, plan.error);
            continue;
        }
        int at = count++;
        for (; at > 0 && plans[at - 1].error > plan.error; at--)
            plans[at] = plans[at - 1];
        plans[at] = plan;
    }
    for (int p = 0; p < count; p++)
        if (collapse_try(collapser, &plans[p])) {
            mark_changed(collapser, progress, plans[p].to, sweep);
            return true;
        }
    progress[vertex].least_error = nextafterf((float)least, 0);
    return false;
}

/* Returns how many vertices went, without their images. */
static size_t sweep_once(struct collapser *collapser, struct progress *progress, double tolerance, int sweep)
{
    const double limit = tolerance * tolerance;
    size_t removed = 0;
    for (uint32_t v = 0; v < collapser->mesh->vertex_count; v++)
        if (progress[v].least_error < limit && progress[v].moved < sweep && collapser->mesh->vertices[v].patches)
            removed += remove_vertex(collapser, progress, v, limit, sweep);
    return removed;
}

/* The triangles to compare with. Only a third of the caps count, as in a block of three cells along each axis. */
static double plain_triangles(const struct mesh *mesh)
{
    double caps = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        caps += mesh->triangles[t].patch != PATCH_SURFACE;
    return mesh->cell.dim == 3 ? mesh->plain_count + caps / 3 : mesh->triangle_count;
}

/* A closed mesh has two triangles for each vertex. */
static double pinned_triangles(const struct mesh *mesh)
{
    double count = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        count += 2 * mesh_is_pinned(mesh, v);
    return count;
}

/* The tolerance rises until few enough triangles are left. On a coarse grid it stops before that. */
static void sweep_all(struct collapser *collapser, struct progress *progress)
{
    const struct mesh *mesh = collapser->mesh;
    const double voxels_per_edge = pow((double)grid_points(&mesh->cell), 1.0 / mesh->cell.dim);
    const double widest = fmin(WIDEST_TOLERANCE, voxels_per_edge * WIDEST_PER_EDGE);
    const double goal = plain_triangles(mesh) / REDUCTION[mesh->cell.dim] + pinned_triangles(mesh);
    double tolerance = fmin(FIRST_TOLERANCE, widest);
    for (int sweep = 1;; sweep++) {
        const size_t removed = sweep_once(collapser, progress, tolerance, sweep);
        const double excess = collapser->triangle_count / goal;
        if (removed == 0 && (excess <= 1 || tolerance == widest))
            return;
        /* The count falls as the tolerance rises. */
        if (excess > 1)
            tolerance = fmin(tolerance * fmin(1.02 * pow(excess, 1.5), 1.7), widest);
    }
}

/* Closes the gaps that the removed vertices and triangles leave. */
static int compact(struct mesh *mesh)
{
    uint32_t *numbers = calloc(mesh->vertex_count, sizeof *numbers), vertices = MESH_ABOVE + 1, triangles = 0;
    if (!numbers)
        return fail_memory();
    for (uint32_t v = MESH_ABOVE + 1; v < mesh->vertex_count; v++)
        if (mesh->vertices[v].patches)
            mesh->vertices[numbers[v] = vertices++] = mesh->vertices[v];
    for (uint32_t v = 0; v < vertices; v++)
        mesh->vertices[v].image = numbers[mesh->vertices[v].image];
    for (const struct mesh_triangle *old = mesh->triangles; old < mesh->triangles + mesh->triangle_count; old++)
        if (old->patch)
            mesh->triangles[triangles++] = (struct mesh_triangle){
                {numbers[old->corners[0]], numbers[old->corners[1]], numbers[old->corners[2]]}, old->patch};
    mesh->vertex_count = vertices;
    mesh->triangle_count = triangles;
    free(numbers);
    return STARCELL_OK;
}

int decimate(struct mesh *mesh, const struct block *block)
{
    if (mesh->triangle_count == 0)
        return STARCELL_OK;
    struct progress *progress = calloc(mesh->vertex_count, sizeof *progress);
    if (!progress)
        return fail_memory();
    struct collapser collapser;
    const int status = collapser_create(&collapser, mesh, block);
    if (status == STARCELL_OK)
        sweep_all(&collapser, progress);
    collapser_release(&collapser);
    free(progress);
    TRY(status);
    return compact(mesh);
}
