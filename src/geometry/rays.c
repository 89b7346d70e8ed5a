#include "geometry/rays.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

/* An edge is cut from below in both of its triangles, so that no ray passes between them. */
bool triangle_section(float corners[3][3], int axis, double level, double ends[2][3])
{
    bool meets = false;
    for (int c = 0; c < 3; c++) {
        const float *from = corners[c], *to = corners[(c + 1) % 3];
        const bool rises = to[axis] > level;
        if ((from[axis] > level) == rises)
            continue;
        const float *low = rises ? from : to, *high = rises ? to : from;
        const double share = (level - low[axis]) / ((double)high[axis] - low[axis]);
        for (int a = 0; a < 3; a++)
            ends[rises][a] = low[a] + share * ((double)high[a] - low[a]);
        meets = true;
    }
    return meets;
}

struct cast {
    struct rays rays;
    int outer, inner; /* the axes across the rays */
    struct ray_hit *hits;
    size_t count, room;
};

static int add_hit(struct cast *cast, struct ray_hit hit)
{
    if (cast->count == cast->room) {
        struct ray_hit *hits = reallocarray(cast->hits, 2 * cast->room, sizeof *hits);
        if (!hits)
            return fail_memory();
        cast->hits = hits;
        cast->room *= 2;
    }
    cast->hits[cast->count++] = hit;
    return STARCELL_OK;
}

/* The rays' places along an axis across them. */
struct lines {
    int count, first, end;
    double offset;
};

static double line_place(struct lines lines, int line)
{
    return (line + lines.offset) / lines.count;
}

/* The first of the lines [first, end) that lies at or beyond a place, or else `end`. */
static int line_from(struct lines lines, double place)
{
    return (int)fmin(fmax(ceil(place * lines.count - lines.offset), lines.first), lines.end);
}

static int add_section(struct cast *cast, int line, double ends[2][3])
{
    const int axis = cast->rays.axis, inner = cast->inner, count = cast->rays.grid->n[inner];
    const struct lines lines = {count, 0, count, 0.5 + cast->rays.shift[1]};
    const double span = ends[1][inner] - ends[0][inner];
    const int step = (span > 0) == (axis != 1) ? 1 : -1; /* the axes x, z, y are left-handed */
    const int end = line_from(lines, ends[span > 0][inner]);
    for (int j = line_from(lines, ends[!(span > 0)][inner]); j < end; j++) {
        const double share = (line_place(lines, j) - ends[0][inner]) / span;
        TRY(add_hit(cast, (struct ray_hit){(size_t)(line - cast->rays.first) * count + j,
                                           ends[0][axis] + share * (ends[1][axis] - ends[0][axis]), step}));
    }
    return STARCELL_OK;
}

static int find_hits(struct cast *cast, const struct triangles *mesh)
{
    const int outer = cast->outer, first = cast->rays.first;
    const struct lines lines = {cast->rays.grid->n[outer], first, first + cast->rays.count, 0.5 + cast->rays.shift[0]};
    for (size_t t = 0; t < mesh->count; t++) {
        float(*corners)[3] = mesh->corners[t];
        const double low = fminf(corners[0][outer], fminf(corners[1][outer], corners[2][outer]));
        double ends[2][3] = {{0}};
        for (int i = line_from(lines, low);
             i < lines.end && triangle_section(corners, outer, line_place(lines, i), ends); i++)
            TRY(add_section(cast, i, ends));
    }
    return STARCELL_OK;
}

static int compare_hits(const void *left, const void *right)
{
    const struct ray_hit *a = left, *b = right;
    return a->ray != b->ray ? (a->ray > b->ray) - (a->ray < b->ray) : (a->depth > b->depth) - (a->depth < b->depth);
}

/* A ray that slips through the crack of a T-junction takes the hits of the one before it. */
static void visit_rays(const struct cast *cast, ray_visitor *visit, void *closure)
{
    const struct ray_hit *sound = cast->hits;
    size_t sound_count = 0, end = 0;
    for (size_t ray = 0; ray < (size_t)cast->rays.count * cast->rays.grid->n[cast->inner]; ray++) {
        const size_t first = end;
        long winding = 0;
        for (; end < cast->count && cast->hits[end].ray == ray; end++)
            winding += cast->hits[end].step;
        if (winding == 0) {
            sound = cast->hits + first;
            sound_count = end - first;
        }
        visit(ray, sound, sound_count, closure);
    }
}

int rays_cast(const struct triangles *mesh, struct rays rays, ray_visitor *visit, void *closure)
{
    enum { FIRST_ROOM = 1024 };
    struct cast cast = {rays, rays.axis == 0, rays.axis == 2 ? 1 : 2, calloc(FIRST_ROOM, sizeof *cast.hits),
                        0,    FIRST_ROOM};
    const int status = cast.hits ? find_hits(&cast, mesh) : fail_memory();
    if (status == STARCELL_OK) {
        qsort(cast.hits, cast.count, sizeof *cast.hits, compare_hits);
        visit_rays(&cast, visit, closure);
    }
    free(cast.hits);
    return status;
}
