#include "geometry/collapse.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const uint32_t NO_CORNER = UINT32_MAX;
/* A triangle's least height over its longest edge, and the cosine by which one collapse may turn it. */
static const double LEAST_ASPECT = 0.02, LEAST_COSINE = 0.5;
/* In walls and gaps below this width, the tolerance falls with the square of the width: they decide the stiffness, and
 * must keep their limits. */
static const double NARROW_WIDTH = 8;
static const double ROUNDING = 1e-7, FACE_GAP = 1e-3;

static const double *place(const struct mesh *mesh, uint32_t vertex)
{
    return mesh->vertices[vertex].at;
}

static unsigned patches(const struct mesh *mesh, uint32_t vertex)
{
    return mesh->vertices[vertex].patches;
}

/* Of the spoke's triangle, with its centre at `centre`. A wall rises by one voxel. */
static void spoke_normal(const struct mesh *mesh, const struct spoke *spoke, const double centre[3], double normal[3])
{
    const double above[3] = {centre[0], centre[1], 1};
    triangle_normal(normal, centre, spoke->neighbour == MESH_ABOVE ? above : place(mesh, spoke->neighbour),
                    spoke->following == MESH_ABOVE ? above : place(mesh, spoke->following));
}

/* Removed triangles leave the list on the way. */
void find_star(const struct collapser *collapser, uint32_t vertex, struct star *star)
{
    star->centre = vertex;
    star->count = 0;
    for (uint32_t *link = &collapser->first[vertex]; *link != NO_CORNER;) {
        const uint32_t corner = *link;
        const struct mesh_triangle *triangle = &collapser->mesh->triangles[corner / 3];
        if (!triangle->patch) {
            *link = collapser->next[corner];
            continue;
        }
        struct spoke *spoke = &star->spokes[star->count++];
        *spoke = (struct spoke){
            corner / 3, triangle->corners[(corner + 1) % 3], triangle->corners[(corner + 2) % 3], triangle->patch, {0}};
        spoke_normal(collapser->mesh, spoke, place(collapser->mesh, vertex), spoke->normal);
        link = &collapser->next[corner];
    }
}

static void add_corner(struct collapser *collapser, uint32_t vertex, uint32_t corner)
{
    collapser->next[corner] = collapser->first[vertex];
    collapser->first[vertex] = corner;
}

static void start_vertex(struct collapser *collapser, const struct block *block, uint32_t vertex)
{
    const double *at = place(collapser->mesh, vertex);
    double normal[3] = {0};
    struct star star;
    find_star(collapser, vertex, &star);
    for (const struct spoke *spoke = star.spokes; spoke < star.spokes + star.count; spoke++) {
        if (spoke->patch != PATCH_SURFACE)
            continue;
        quadric_add_triangle(&collapser->quadrics[vertex], spoke->normal, at);
        for (int axis = 0; axis < 3; axis++)
            normal[axis] += spoke->normal[axis];
    }
    const double length = sqrt(dot3(normal, normal));
    for (int axis = 0; axis < 3; axis++)
        normal[axis] /= length;
    const double narrowness = length > 0 ? NARROW_WIDTH / block_width(block, at, normal, NARROW_WIDTH) : 1;
    collapser->weights[vertex] = (float)pow(narrowness, 4);
}

int collapser_create(struct collapser *collapser, struct mesh *mesh, const struct block *block)
{
    *collapser = (struct collapser){.mesh = mesh,
                                    .quadrics = calloc(mesh->vertex_count, sizeof *collapser->quadrics),
                                    .weights = calloc(mesh->vertex_count, sizeof *collapser->weights),
                                    .first = calloc(mesh->vertex_count, sizeof *collapser->first),
                                    .next = calloc((size_t)mesh->triangle_count + 1, 3 * sizeof *collapser->next),
                                    .triangle_count = mesh->triangle_count};
    if (!collapser->quadrics || !collapser->weights || !collapser->first || !collapser->next)
        return fail_memory();
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        collapser->first[v] = NO_CORNER;
    for (uint32_t corner = 0; corner < 3 * mesh->triangle_count; corner++)
        add_corner(collapser, mesh->triangles[corner / 3].corners[corner % 3], corner);
    for (uint32_t v = MESH_ABOVE + 1; v < mesh->vertex_count; v++)
        start_vertex(collapser, block, v);
    return STARCELL_OK;
}

void collapser_release(struct collapser *collapser)
{
    free(collapser->quadrics);
    free(collapser->weights);
    free(collapser->first);
    free(collapser->next);
}

static bool touches(const struct spoke *spoke, uint32_t vertex)
{
    return spoke->neighbour == vertex || spoke->following == vertex;
}

/* The end of the edge's image that starts at `from`. */
static uint32_t image_end(const struct mesh *mesh, const struct collapse *collapse, uint32_t from)
{
    return from == collapse->from
               ? collapse->to
               : mesh_image(mesh, collapse->to,
                            patches(mesh, collapse->to) ^ patches(mesh, collapse->from) ^ patches(mesh, from));
}

/* The axes along which a vertex can move and stay in its caps. */
static unsigned free_axes(unsigned patches)
{
    return (patches & 3 ? 0 : 1U) | (patches & 12 ? 0 : 2U) | (patches & 48 ? 0 : 4U);
}

static void image_place(const struct mesh *mesh, const struct collapse *collapse, uint32_t to, double at[3])
{
    for (int axis = 0; axis < 3; axis++)
        at[axis] = free_axes(patches(mesh, to)) >> axis & 1 ? collapse->at[axis] : place(mesh, to)[axis];
}

/* Of a collapse, as functions of the offset from the end that stays. */
struct effects {
    struct quadric error;
    struct flat same_volume;
};

/* Skips the triangles at `without`, which the other end has added. */
static void add_effects(struct effects *effects, const struct collapser *collapser, const struct star *star,
                        uint32_t without, const double origin[3])
{
    const double *centre = place(collapser->mesh, star->centre);
    double normal[3] = {0};
    for (const struct spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++)
        for (int axis = 0; axis < 3 && spoke->patch == PATCH_SURFACE && !touches(spoke, without); axis++)
            normal[axis] += spoke->normal[axis];
    for (int axis = 0; axis < 3; axis++) {
        effects->same_volume.normal[axis] += normal[axis];
        effects->same_volume.offset += normal[axis] * (centre[axis] - origin[axis]);
    }
    quadric_add(&effects->error, &collapser->quadrics[star->centre], origin);
}

struct collapse collapse_plan(const struct collapser *collapser, const struct star *from, uint32_t to)
{
    const struct mesh *mesh = collapser->mesh;
    struct collapse collapse = {.from = from->centre, .to = to, .error = INFINITY};
    /* A vertex between two patches can only follow their border, and one between three stays. */
    unsigned beside = 0;
    for (int s = 0; s < from->count; s++)
        beside |= touches(&from->spokes[s], to) ? from->spokes[s].patch : 0;
    if (to == MESH_ABOVE || beside != patches(mesh, collapse.from) || mesh_is_pinned(mesh, collapse.from))
        return collapse;

    struct effects effects = {0};
    uint32_t image = collapse.from;
    do {
        const uint32_t end = image_end(mesh, &collapse, image);
        struct star star;
        if (image != collapse.from)
            find_star(collapser, image, &star);
        add_effects(&effects, collapser, image == collapse.from ? from : &star, image, place(mesh, end));
        find_star(collapser, end, &star);
        add_effects(&effects, collapser, &star, image, place(mesh, end));
        image = mesh->vertices[image].image;
    } while (image != collapse.from);

    const unsigned axes = beside == patches(mesh, to) ? free_axes(beside) : 0;
    double edge[3], x[3];
    for (int axis = 0; axis < 3; axis++) {
        edge[axis] = place(mesh, collapse.from)[axis] - place(mesh, to)[axis];
        x[axis] = axes ? edge[axis] / 2 : 0;
    }
    quadric_minimize(&effects.error, axes, &effects.same_volume, x);
    bool fits = fabs(dot3(effects.same_volume.normal, x) - effects.same_volume.offset) < ROUNDING;
    for (int axis = 0; axis < 3; axis++) {
        collapse.at[axis] = place(mesh, to)[axis] + x[axis];
        fits &=
            !(axes >> axis & 1) || (collapse.at[axis] > FACE_GAP && collapse.at[axis] < mesh->cell.n[axis] - FACE_GAP);
    }
    const double weight = fmaxf(collapser->weights[collapse.from], collapser->weights[to]);
    /* Where the mesh is flat, short edges go first. */
    if (fits)
        collapse.error = weight * quadric_value(&effects.error, x) + 1e-9 * dot3(edge, edge);
    return collapse;
}

static bool keeps_topology(const struct mesh *mesh, const struct star *from, const struct star *to)
{
    const int valence = from->count + to->count - 4;
    const unsigned caps = patches(mesh, to->centre) & PATCH_CAPS, gained = caps & ~patches(mesh, from->centre);
    unsigned remaining = 0;
    int common = 0;
    for (int t = 0; t < to->count; t++)
        remaining |= touches(&to->spokes[t], from->centre) ? 0 : to->spokes[t].patch;
    for (const struct spoke *spoke = from->spokes; spoke < from->spokes + from->count; spoke++) {
        bool is_common = false;
        for (int t = 0; t < to->count; t++)
            is_common |= to->spokes[t].neighbour == spoke->neighbour;
        common += is_common;
        /* A new edge must neither lie in a face without its cap, nor join images that collapse together. */
        if (!is_common && spoke->neighbour != to->centre &&
            patches(mesh, spoke->neighbour) & (gained | opposite_caps(caps)))
            return false;
        if (touches(spoke, to->centre))
            continue;
        if (caps & patches(mesh, spoke->neighbour) & patches(mesh, spoke->following) & ~spoke->patch)
            return false;
        remaining |= spoke->patch;
    }
    return common == 2 && valence >= 3 && valence <= MAX_VALENCE && remaining == patches(mesh, to->centre);
}

static double squared_distance(const double a[3], const double b[3])
{
    const double step[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return dot3(step, step);
}

/* The square of the triangle's least height over its longest edge. */
static double squared_aspect(const struct mesh *mesh, const struct spoke *spoke, const double centre[3],
                             const double normal[3])
{
    if (touches(spoke, MESH_ABOVE))
        return 1;
    const double *b = place(mesh, spoke->neighbour), *c = place(mesh, spoke->following);
    const double longest = fmax(squared_distance(b, c), fmax(squared_distance(centre, b), squared_distance(centre, c)));
    return dot3(normal, normal) / (longest * longest);
}

/* No triangle turns far, and none becomes a sliver that was not a worse one. */
static bool keeps_shape(const struct mesh *mesh, const struct star *star, uint32_t other, const double at[3])
{
    const double *centre = place(mesh, star->centre);
    for (const struct spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++) {
        if (touches(spoke, other))
            continue;
        const double *before = spoke->normal;
        double after[3];
        spoke_normal(mesh, spoke, at, after);
        if (!(dot3(before, after) > LEAST_COSINE * sqrt(dot3(before, before) * dot3(after, after))))
            return false;
        const double aspect = squared_aspect(mesh, spoke, at, after);
        if (aspect < LEAST_ASPECT * LEAST_ASPECT && aspect < squared_aspect(mesh, spoke, centre, before))
            return false;
    }
    return true;
}

static void merge(struct collapser *collapser, const struct star *from, uint32_t to, const double at[3])
{
    struct mesh *mesh = collapser->mesh;
    for (const struct spoke *spoke = from->spokes; spoke < from->spokes + from->count; spoke++) {
        struct mesh_triangle *triangle = &mesh->triangles[spoke->triangle];
        if (touches(spoke, to))
            triangle->patch = 0;
        for (uint32_t c = 0; c < 3 && triangle->patch; c++)
            if (triangle->corners[c] == from->centre) {
                triangle->corners[c] = to;
                add_corner(collapser, to, 3 * spoke->triangle + c);
            }
    }
    quadric_add(&collapser->quadrics[to], &collapser->quadrics[from->centre], (const double[3]){0});
    collapser->weights[to] = fmaxf(collapser->weights[to], collapser->weights[from->centre]);
    memcpy(mesh->vertices[to].at, at, sizeof mesh->vertices[to].at);
    mesh->vertices[from->centre].patches = 0;
    collapser->triangle_count -= 2;
}

bool collapse_try(struct collapser *collapser, const struct collapse *collapse)
{
    enum { MAX_IMAGES = 4 };
    const struct mesh *mesh = collapser->mesh;
    struct star from[MAX_IMAGES], to[MAX_IMAGES];
    double at[MAX_IMAGES][3];
    int count = 0;
    for (uint32_t image = collapse->from; count == 0 || image != collapse->from; count++) {
        const uint32_t end = image_end(mesh, collapse, image);
        find_star(collapser, image, &from[count]);
        find_star(collapser, end, &to[count]);
        image_place(mesh, collapse, end, at[count]);
        if (!keeps_topology(mesh, &from[count], &to[count]) || !keeps_shape(mesh, &from[count], end, at[count]) ||
            !keeps_shape(mesh, &to[count], image, at[count]))
            return false;
        image = mesh->vertices[image].image;
    }
    while (count-- > 0)
        merge(collapser, &from[count], to[count].centre, at[count]);
    return true;
}
