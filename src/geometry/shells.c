#include "geometry/shells.h"

#include "base/text.h"
#include "codelets/geometry/cube.h"
#include "codelets/geometry/raster.h"
#include "geometry/rays.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void triangle_flip(float corners[3][3])
{
    for (int axis = 0; axis < 3; axis++) {
        const float first = corners[0][axis];
        corners[0][axis] = corners[1][axis];
        corners[1][axis] = first;
    }
}

/* In the shadow of a closed mesh, the triangles that face the light cancel those that face away, however their edges
 * meet. The light is oblique, since the holes in opposite faces of a periodic cell would cancel too. */
int shells_open_area(const struct triangles *mesh, double *area)
{
    enum { PIXELS = 256 };
    const double slopes[2] = {M_SQRT2 - 1, M_1_PI}, crack = 0.05; /* of a pixel */
    const struct raster shadow = {calloc((size_t)PIXELS * PIXELS, sizeof(double)), 0, PIXELS, PIXELS, 1};
    if (!shadow.values)
        return fail_memory();
    struct facet facet = {.count = 3};
    for (size_t t = 0; t < mesh->count; t++) {
        for (int c = 0; c < 3; c++)
            for (int a = 0; a < 2; a++)
                facet.at[c][a] =
                    PIXELS * (mesh->corners[t][c][a] + slopes[a] * mesh->corners[t][c][2]) / (1 + slopes[a]);
        raster_add(&shadow, &facet);
    }
    *area = 0;
    for (int pixel = 0; pixel < PIXELS * PIXELS; pixel++)
        if (fabs(shadow.values[pixel]) > crack)
            *area += fabs(shadow.values[pixel]) * (1 + slopes[0]) * (1 + slopes[1]) / (PIXELS * PIXELS);
    free(shadow.values);
    return STARCELL_OK;
}

enum { LINES_3D = 127, LINES_2D = 4093 }; /* primes, which few meshes follow */

static const double SAME_DEPTH = 1e-5;

/* How opposite faces compare at some depth below them. */
struct faces {
    double joined, unmatched;
    bool is_unmatched[LINES_3D * LINES_3D];
};

/* Sums over the rays along one axis. */
struct tally {
    double solid, overlap, inside_out, surfaces;
    struct faces deep, flush;
};

static double within_cell(double depth)
{
    return fmin(fmax(depth, 0), 1);
}

/* A ray's state below the two faces. */
struct ends {
    bool starts_solid, ends_solid;
};

static void pass_surface(struct ends *ends, double tolerance, double depth, bool is_solid)
{
    ends->starts_solid = depth < tolerance ? is_solid : ends->starts_solid;
    ends->ends_solid = depth < 1 - tolerance ? is_solid : ends->ends_solid;
}

static void add_ends(struct faces *faces, size_t ray, struct ends ends)
{
    faces->joined += ends.starts_solid && ends.ends_solid;
    faces->is_unmatched[ray] = ends.starts_solid != ends.ends_solid;
    faces->unmatched += faces->is_unmatched[ray];
}

static void tally_ray(size_t ray, const struct ray_hit *hits, size_t count, void *closure)
{
    struct tally *tally = closure;
    struct ends deep = {0}, flush = {0};
    long winding = 0;
    for (size_t h = 0; h < count;) {
        const double depth = hits[h].depth;
        const long before = winding;
        for (; h < count && hits[h].depth <= depth + SAME_DEPTH; h++)
            winding += hits[h].step;
        const double length = h < count ? within_cell(hits[h].depth) - within_cell(depth) : 0;
        tally->solid += winding > 0 ? length : 0;
        tally->overlap += winding > 1 ? length : 0;
        tally->inside_out += winding < 0 ? length : 0;
        pass_surface(&deep, FACE_TOLERANCE, depth, winding > 0);
        pass_surface(&flush, SAME_DEPTH, depth, winding > 0);
        if (depth >= FACE_TOLERANCE && depth < 1 - FACE_TOLERANCE && (before > 0) != (winding > 0))
            tally->surfaces++;
    }
    add_ends(&tally->deep, ray, deep);
    add_ends(&tally->flush, ray, flush);
}

/* In a row of many cells the tolerance is deep enough for slanted walls to differ, so flat caps are compared as such.
 */
static const struct faces *better_faces(const struct tally *tally)
{
    const bool has_caps = 2 * tally->flush.joined > tally->deep.joined;
    return has_caps && tally->flush.unmatched < tally->deep.unmatched ? &tally->flush : &tally->deep;
}

/* Whether the faces differ in a patch of about 1 % of their width. Other facets of one shape leave only slivers. */
static bool has_unmatched_patch(const struct faces *faces, int dim)
{
    const int rays = dim == 3 ? LINES_3D * LINES_3D : LINES_2D, next = dim == 3 ? LINES_3D : LINES_2D / LINES_3D;
    const bool *flags = faces->is_unmatched;
    for (int r = 0; r + next + 1 < rays; r++)
        if (flags[r] && flags[r + 1] && flags[r + next] && flags[r + next + 1])
            return true;
    return false;
}

int shells_survey(const struct triangles *mesh, const struct grid *cell, struct shell_survey *survey)
{
    const int dim = cell->dim, lines = dim == 3 ? LINES_3D : LINES_2D;
    const struct grid grid = {dim, {lines, lines, dim == 3 ? lines : 1}, {1, 1, 1}, false};
    const double rays = (double)grid_plane_points(&grid);
    double densest = 0;
    *survey = (struct shell_survey){0};
    for (int axis = 0; axis < dim; axis++) {
        struct tally tally = {0};
        TRY(rays_cast(mesh, (struct rays){&grid, axis, 0, lines, {0}}, tally_ray, &tally));
        survey->solid += tally.solid / rays / dim;
        survey->overlap += tally.overlap / rays / dim;
        survey->inside_out += tally.inside_out / rays / dim;
        const struct faces *faces = better_faces(&tally);
        survey->joined[axis] = faces->joined / rays;
        survey->unmatched[axis] = faces->unmatched / rays;
        survey->has_unmatched_patch[axis] = has_unmatched_patch(faces, dim);
        densest = fmax(densest, (tally.surfaces + tally.deep.unmatched) / rays / cell->length[axis]);
    }
    /* The mean chord of a wall is about twice its thickness. */
    survey->thickness = densest > 0 ? fmin(survey->solid, 1 - survey->solid) / densest : INFINITY;
    return STARCELL_OK;
}

struct voxel_lines {
    double *values;
    int length;
};

static void fill_line(size_t ray, const struct ray_hit *hits, size_t count, void *closure)
{
    const struct voxel_lines *lines = closure;
    long winding = 0;
    size_t h = 0;
    for (int k = 0; k < lines->length; k++) {
        for (; h < count && hits[h].depth <= (k + 0.5) / lines->length; h++)
            winding += hits[h].step;
        lines->values[ray * lines->length + k] = winding > 0;
    }
}

int shells_voxels(const struct triangles *mesh, const struct grid *grid, double *values, int first, int count)
{
    struct voxel_lines lines = {.length = grid->n[grid->dim - 1]};
    lines.values = values;
    return rays_cast(mesh, (struct rays){grid, grid->dim - 1, first, count, {0}}, fill_line, &lines);
}

static int make_room(struct triangles *mesh, size_t more)
{
    void *corners = reallocarray(mesh->corners, mesh->count + more, sizeof *mesh->corners);
    if (!corners)
        return fail_memory();
    mesh->corners = corners;
    return STARCELL_OK;
}

/* The shells become cavities of the whole cell. */
int shells_invert(struct triangles *mesh)
{
    TRY(make_room(mesh, 2 * (size_t)CUBE_FACES));
    for (size_t t = 0; t < mesh->count; t++)
        triangle_flip(mesh->corners[t]);
    for (int half = 0; half < 2 * CUBE_FACES; half++, mesh->count++) {
        struct cube_polygon face[MAX_CUBE_POLYGONS];
        cube_cap((1 << CUBE_CORNERS) - 1, half / 2, face);
        for (int c = 0; c < 3; c++)
            for (int axis = 0; axis < 3; axis++)
                mesh->corners[mesh->count][c][axis] =
                    (float)((face->points[c ? c + half % 2 : 0] - CUBE_EDGE_POINTS) >> axis & 1);
    }
    return STARCELL_OK;
}

int shells_mirror(struct triangles *mesh, int axis)
{
    TRY(make_room(mesh, mesh->count));
    for (size_t t = 0; t < mesh->count; t++) {
        float(*own)[3] = mesh->corners[t], (*image)[3] = mesh->corners[mesh->count + t];
        memcpy(image, own, sizeof *mesh->corners);
        for (int c = 0; c < 3; c++) {
            own[c][axis] /= 2;
            image[c][axis] = 1 - own[c][axis];
        }
        triangle_flip(image);
    }
    mesh->count *= 2;
    return STARCELL_OK;
}
