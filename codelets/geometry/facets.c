#include "codelets/geometry/facets.h"

#include "codelets/geometry/vector3.h"

#include <stdlib.h>

enum { PLANES, ROWS, COLUMNS };

void cube_values(const struct planes *field, const int cube[3], double values[CUBE_CORNERS])
{
    const struct shape shape = field->shape;
    const double *planes[2] = {plane_at(field, cube[PLANES]), plane_at(field, cube[PLANES] + 1)};
    for (int c = 0; c < CUBE_CORNERS; c++)
        values[c] = planes[c & 1][wrap_index(cube[ROWS] + (c >> 1 & 1), shape.rows) * shape.columns +
                                  wrap_index(cube[COLUMNS] + (c >> 2), shape.columns)];
}

static void make_fan(struct fan *fan, const double values[CUBE_CORNERS], const struct cube_polygon *polygon,
                     struct voxel voxel, const int cube[3])
{
    fan->count = polygon->count;
    fan->centre[0] = fan->centre[1] = fan->centre[2] = 0;
    for (int p = 0; p < fan->count; p++) {
        cube_point(values, polygon->points[p], fan->points[p]);
        for (int axis = 0; axis < 3; axis++) {
            fan->points[p][axis] = (cube[axis] + fan->points[p][axis]) * voxel.edge[axis];
            fan->centre[axis] += fan->points[p][axis] / fan->count;
        }
    }
}

void facet_fan(const struct facets *facets, const struct near_facet *near, struct fan *fan)
{
    double values[CUBE_CORNERS];
    struct cube_polygon polygons[MAX_CUBE_POLYGONS];
    cube_values(facets->level_set, near->cube, values);
    cube_surface(cube_solid(values), polygons);
    make_fan(fan, values, &polygons[near->facet->polygon], facets->voxel, near->cube);
}

static struct facet make_facet(const struct fan *fan, int column, int polygon)
{
    struct facet facet = {.column = column, .polygon = polygon};
    double sum[3] = {0};
    for (int p = 0; p < fan->count; p++) {
        double normal[3];
        triangle_normal(normal, fan->centre, fan->points[p], fan->points[p + 1 < fan->count ? p + 1 : 0]);
        facet.area += (float)(length3(normal) / 2);
        add3(sum, 1, normal);
    }
    const double length = length3(sum);
    for (int axis = 0; axis < 3; axis++) {
        facet.centre[axis] = (float)fan->centre[axis];
        facet.normal[axis] = length > 0 ? (float)(sum[axis] / length) : 0;
    }
    return facet;
}

/* Returns the number of facets. */
static size_t collect_row(struct facet *row_facets, const struct facets *facets, int plane, int row)
{
    const struct shape shape = facets->level_set->shape;
    const double *rows[4];
    for (int c = 0; c < 4; c++)
        rows[c] = (const double *)plane_at(facets->level_set, plane + (c & 1)) +
                  (size_t)wrap_index(row + (c >> 1), shape.rows) * shape.columns;
    size_t count = 0;
    unsigned solid = 0;
    for (int column = -1; column < shape.columns; column++) {
        const int next = column + 1 < shape.columns ? column + 1 : 0;
        solid = solid >> 4 | (unsigned)((rows[0][next] > 0) << 4 | (rows[1][next] > 0) << 5 | (rows[2][next] > 0) << 6 |
                                        (rows[3][next] > 0) << 7);
        if (column < 0 || solid == 0 || solid == (1U << CUBE_CORNERS) - 1)
            continue;
        double values[CUBE_CORNERS];
        for (int c = 0; c < CUBE_CORNERS; c++)
            values[c] = rows[c & 3][c >> 2 ? next : column];
        struct cube_polygon polygons[MAX_CUBE_POLYGONS];
        for (int p = cube_surface(solid, polygons) - 1; p >= 0; p--) {
            struct fan fan;
            make_fan(&fan, values, &polygons[p], facets->voxel, (const int[3]){0});
            row_facets[count++] = make_facet(&fan, column, p);
        }
    }
    return count;
}

bool facets_collect(struct facets *facets, const struct planes *level_set, struct voxel voxel, int first, int count)
{
    const struct shape shape = level_set->shape;
    *facets = (struct facets){level_set, voxel, first, count < shape.planes ? count : shape.planes, NULL, NULL};
    size_t *start = facets->row_start = calloc((size_t)facets->count * shape.rows + 1, sizeof *start);
    size_t room = 0;
    for (int plane = first; start && plane < first + facets->count; plane++)
        for (int row = 0; row < shape.rows; row++, start++) {
            const size_t needed = *start + (size_t)MAX_CUBE_POLYGONS * shape.columns;
            if (room < needed) {
                room = 2 * needed;
                struct facet *grown = realloc(facets->all, room * sizeof *grown);
                if (!grown)
                    return false;
                facets->all = grown;
            }
            start[1] = *start + collect_row(facets->all + *start, facets, plane, row);
        }
    return start != NULL;
}

void facets_release(struct facets *facets)
{
    free(facets->all);
    free(facets->row_start);
}

/* The cubes along an axis that come within `radius` of a coordinate. */
struct span {
    int first, last;
};

static int round_down(double value)
{
    return (int)value - (value < (int)value);
}

static struct span span_around(double at, double radius, double edge)
{
    return (struct span){round_down((at - radius) / edge), round_down((at + radius) / edge)};
}

void facets_visit(const struct facets *facets, const double point[3], double radius, facet_visitor *visit,
                  void *closure)
{
    const struct shape shape = facets->level_set->shape;
    const double *edge = facets->voxel.edge;
    const struct span planes = span_around(point[PLANES], radius, edge[PLANES]);
    const struct span rows = shape.rows == 1 ? (struct span){0, 0} : span_around(point[ROWS], radius, edge[ROWS]);
    const struct span columns = span_around(point[COLUMNS], radius, edge[COLUMNS]);
    const int first_image = columns.first - wrap_index(columns.first, shape.columns);
    for (int plane = planes.first; plane <= planes.last; plane++)
        for (int row = rows.first; row <= rows.last; row++) {
            const size_t *start = facets->row_start +
                                  (size_t)wrap_index(plane - facets->first, shape.planes) * shape.rows +
                                  wrap_index(row, shape.rows);
            for (int image = first_image; image <= columns.last; image += shape.columns)
                for (size_t f = start[0]; f < start[1] && image + facets->all[f].column <= columns.last; f++) {
                    const struct facet *facet = &facets->all[f];
                    if (image + facet->column < columns.first)
                        continue;
                    struct near_facet near = {facet, {plane, row, image + facet->column}, {0}};
                    UNROLL
                    for (int axis = 0; axis < 3; axis++)
                        near.offset[axis] = near.cube[axis] * edge[axis] + facet->centre[axis] - point[axis];
                    if (dot3(near.offset, near.offset) <= radius * radius)
                        visit(&near, closure);
                }
        }
}
