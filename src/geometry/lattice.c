#include "geometry/lattice.h"

#include "base/text.h"
#include "codelets/geometry/cube.h"
#include "geometry/sampling.h"
#include "geometry/segment.h"

#include <stdlib.h>
#include <strings.h>

enum { MOST_STRUTS = 6 };

/* Of the sines and cosines of 2 pi x, y and z. */
static double gyroid(const double s[3], const double c[3])
{
    return s[0] * c[1] + s[1] * c[2] + s[2] * c[0];
}

static double primitive(const double s[3], const double c[3])
{
    (void)s;
    return c[0] + c[1] + c[2];
}

static double diamond(const double s[3], const double c[3])
{
    return s[0] * s[1] * s[2] + s[0] * c[1] * c[2] + c[0] * s[1] * c[2] + c[0] * c[1] * s[2];
}

#define ROOT_3 1.7320508075688772

static const struct lattice_kind {
    const char *name;
    double edges[3]; /* the last is 0 in 2D */
    /* A sheet lies where this is near 0, and its slope there is about `slope`. */
    double (*sheet)(const double sines[3], const double cosines[3]);
    double slope;
    /* The others have mirror planes. These are the ends of their struts in one octant, in halves of the edges. */
    int strut_count;
    double struts[MOST_STRUTS][2][3];
} kinds[] = {
    // clang-format off
    {"gyroid", {1, 1, 1}, .sheet = gyroid, .slope = 1.52},
    {"primitive", {1, 1, 1}, .sheet = primitive, .slope = 1.31},
    {"diamond", {1, 1, 1}, .sheet = diamond, .slope = 1.49},
    {"cubic", {1, 1, 1}, .strut_count = 3, {{{0}, {1, 0, 0}}, {{0}, {0, 1, 0}}, {{0}, {0, 0, 1}}}},
    {"bcc", {1, 1, 1}, .strut_count = 1, {{{0}, {1, 1, 1}}}},
    {"octet", {1, 1, 1}, .strut_count = 6, {{{0}, {1, 1, 0}}, {{0}, {1, 0, 1}}, {{0}, {0, 1, 1}},
        {{1, 1, 0}, {1, 0, 1}}, {{1, 0, 1}, {0, 1, 1}}, {{0, 1, 1}, {1, 1, 0}}}},
    {"kelvin", {1, 1, 1}, .strut_count = 6, {{{0, 0.5, 1}, {0, 1, 0.5}}, {{0, 1, 0.5}, {0.5, 1, 0}},
        {{0.5, 1, 0}, {1, 0.5, 0}}, {{1, 0.5, 0}, {1, 0, 0.5}}, {{1, 0, 0.5}, {0.5, 0, 1}}, {{0.5, 0, 1}, {0, 0.5, 1}}}},
    {"square", {1, 1}, .strut_count = 2, {{{0}, {1, 0}}, {{0}, {0, 1}}}},
    {"triangular", {1, 1 / ROOT_3}, .strut_count = 3, {{{0}, {0, 1}}, {{0}, {1, 1}}, {{1, 0}, {1, 1}}}},
    {"hexagonal", {1 / ROOT_3, 1}, .strut_count = 3,
        {{{0}, {0, 1 / 3.0}}, {{0, 1 / 3.0}, {1, 2 / 3.0}}, {{1, 2 / 3.0}, {1, 1}}}},
    {"kagome", {1, 1 / ROOT_3}, .strut_count = 2, {{{0.5, 0}, {0.5, 1}}, {{0, 1}, {1, 0}}}},
    // clang-format on
};

const char *lattice_name(const char *design)
{
    static const char prefix[] = "lattice:";
    return strncasecmp(design, prefix, sizeof prefix - 1) == 0 ? design + sizeof prefix - 1 : NULL;
}

int lattice_find(struct lattice *lattice, const char *name)
{
    const struct lattice_kind *end = kinds + sizeof kinds / sizeof kinds[0];
    for (const struct lattice_kind *kind = kinds; kind < end; kind++)
        if (strcasecmp(name, kind->name) == 0) {
            *lattice = (struct lattice){
                kind, {kind->edges[2] > 0 ? 3 : 2, {1, 1, 1}, {kind->edges[0], kind->edges[1], 1}, false}, 0};
            return STARCELL_OK;
        }
    struct text message = {0};
    text_add(&message, "there is no lattice named \"%s\"; the 3D ones are", name);
    for (const struct lattice_kind *kind = kinds; kind < end; kind++) {
        const bool first_flat = kind > kinds && kind->edges[2] != kind[-1].edges[2];
        text_add(&message, "%s %s", kind == kinds ? "" : first_flat ? ", and the 2D ones are" : ",", kind->name);
    }
    text_to_error(&message);
    return STARCELL_ERR_ARGUMENT;
}

bool lattice_is_sharp(const struct lattice *lattice)
{
    return !lattice->kind->sheet;
}

static void sheet_distances(const struct lattice_kind *kind, const struct grid *grid, double *values, int plane)
{
    const double scale = cbrt(grid_volume(grid)) / (2 * M_PI * kind->slope);
    const double x = 2 * M_PI * (plane + 0.5) / grid->n[0];
    double sines[3] = {sin(x)}, cosines[3] = {cos(x)};
    for (int j = 0; j < grid->n[1]; j++) {
        const double y = 2 * M_PI * (j + 0.5) / grid->n[1];
        sines[1] = sin(y);
        cosines[1] = cos(y);
        for (int k = 0; k < grid->n[2]; k++) {
            const double z = 2 * M_PI * (k + 0.5) / grid->n[2];
            sines[2] = sin(z);
            cosines[2] = cos(z);
            *values++ = scale * fabs(kind->sheet(sines, cosines));
        }
    }
}

/* The mirror image of a voxel's centre in the first octant. */
static double folded(const struct grid *grid, int axis, int index)
{
    return axis < grid->dim ? (grid->n[axis] / 2.0 - fabs(index + 0.5 - grid->n[axis] / 2.0)) * grid_spacing(grid, axis)
                            : 0;
}

static void strut_distances(const struct lattice_kind *kind, const struct grid *grid, double *values, int plane)
{
    double ends[MOST_STRUTS][2][3];
    for (int i = 0; i < 6 * MOST_STRUTS; i++)
        ends[i / 6][i / 3 % 2][i % 3] = kind->struts[i / 6][i / 3 % 2][i % 3] * grid->length[i % 3] / 2;
    for (int j = 0; j < grid->n[1]; j++)
        for (int k = 0; k < grid->n[2]; k++) {
            const double point[3] = {folded(grid, 0, plane), folded(grid, 1, j), folded(grid, 2, k)};
            double least = INFINITY;
            for (int s = 0; s < kind->strut_count; s++) {
                const double square = segment_distance_squared(ends[s][0], ends[s][1], point);
                least = square < least ? square : least;
            }
            *values++ = sqrt(least);
        }
}

void lattice_level_set(const struct lattice *lattice, const struct grid *grid, double *values, int first, int count)
{
    const size_t points = grid_plane_points(grid);
    for (int i = 0; i < count; i++)
        (lattice->kind->sheet ? sheet_distances : strut_distances)(lattice->kind, grid, values + i * points, first + i);
    for (size_t p = 0; p < count * points; p++)
        values[p] = lattice->offset - values[p];
}

/* By the divergence theorem: the integral of z over the polygon's shadow on the plane z = 0. */
static double volume_under(const double values[CUBE_CORNERS], const struct cube_polygon *polygon)
{
    double points[MAX_POLYGON_POINTS][3], mean[3] = {0}, normal[3], volume = 0;
    for (int p = 0; p < polygon->count; p++) {
        cube_point(values, polygon->points[p], points[p]);
        add3(mean, 1.0 / polygon->count, points[p]);
    }
    for (int p = 0, last = polygon->count - 1; p < polygon->count; last = p++) {
        triangle_normal(normal, mean, points[last], points[p]);
        volume += normal[2] * (mean[2] + points[last][2] + points[p][2]) / 6;
    }
    return volume;
}

static double cube_volume(const double values[CUBE_CORNERS])
{
    enum { TOP_FACE = 5 };
    const unsigned solid = cube_solid(values);
    if (solid == 0 || solid == (1 << CUBE_CORNERS) - 1)
        return solid > 0;
    struct cube_polygon polygons[MAX_CUBE_POLYGONS];
    double volume = 0;
    for (int p = cube_surface(solid, polygons); p-- > 0;)
        volume += volume_under(values, &polygons[p]);
    for (int p = cube_cap(solid, TOP_FACE, polygons); p-- > 0;)
        volume += volume_under(values, &polygons[p]);
    return volume;
}

/* Within the surface of `offset` + `values`. */
static double solid_share(const struct grid *grid, const double *values, double offset)
{
    const int *n = grid->n;
    double volume = 0, corners[CUBE_CORNERS];
    for (int i = 0; i < n[0]; i++)
        for (int j = 0; j < n[1]; j++) {
            const double *rows[4];
            for (int c = 0; c < 4; c++)
                rows[c] = values + ((size_t)wrap_index(i + (c & 1), n[0]) * n[1] + wrap_index(j + c / 2, n[1])) * n[2];
            for (int k = 0; k < n[2]; k++) {
                for (int c = 0; c < 4; c++) {
                    corners[c] = offset + rows[c][k];
                    corners[4 + c] = offset + rows[c][k + 1 < n[2] ? k + 1 : 0];
                }
                volume += cube_volume(corners);
            }
        }
    return volume / (double)grid_points(grid);
}

/* The secant method from a guess, which bisects where that would leave the bracket. */
static double find_offset(const struct grid *grid, const double *values, double fraction, double guess)
{
    enum { MOST_STEPS = 40 };
    double low = 0, high = length3(grid->length), offset = guess, last = 0, last_excess = -fraction;
    for (int step = 0; step < MOST_STEPS; step++) {
        const double excess = solid_share(grid, values, offset) - fraction;
        if (fabs(excess) < 1e-9)
            break;
        *(excess > 0 ? &high : &low) = offset;
        const double next = excess == last_excess ? low : offset - excess * (offset - last) / (excess - last_excess);
        last = offset;
        last_excess = excess;
        offset = next > low && next < high ? next : (low + high) / 2;
    }
    return offset;
}

static int fill_on(struct lattice *lattice, struct grid grid, double fraction)
{
    const double guess = lattice->offset;
    double *values = calloc(grid_points(&grid), sizeof *values);
    if (!values)
        return fail_memory();
    *lattice = (struct lattice){lattice->kind, grid, 0};
    lattice_level_set(lattice, &grid, values, 0, grid.n[0]);
    lattice->offset = find_offset(&grid, values, fraction, guess);
    free(values);
    return STARCELL_OK;
}

int lattice_fill(struct lattice *lattice, double volume_fraction)
{
    /* The level set has a ridge along the middle of a wall, which must stay a sample away from the surface. */
    const double fewest_across = 2.5;
    const struct grid coarse = sampling_of_voxels(lattice->grid);
    lattice->offset = grid_largest_spacing(&coarse);
    TRY(fill_on(lattice, coarse, volume_fraction));
    TRY(fill_on(lattice, sampling_of_surface(coarse, 2 * lattice->offset), volume_fraction));
    if (2 * lattice->offset < fewest_across * grid_largest_spacing(&lattice->grid))
        return fail(STARCELL_ERR_ARGUMENT,
                    "at a volume fraction of %g the walls of lattice:%s are too thin to be sampled in this cell; raise "
                    "constraints.volume_fraction",
                    volume_fraction, lattice->kind->name);
    return STARCELL_OK;
}
