/* The polygons of a level set's surface in some planes, for a kernel to search. Voxel (i, j, k) has its centre at
 * (i, j, k) times the voxel's edges, and is the low corner of a cube of cube.h. */
#ifndef STARCELL_CODELETS_GEOMETRY_FACETS_H
#define STARCELL_CODELETS_GEOMETRY_FACETS_H

#include "codelets/geometry/cube.h"
#include "codelets/geometry/distance.h"

struct facet {
    float centre[3]; /* from its cube's low corner */
    float normal[3]; /* out of the solid */
    float area;
    int column, polygon;
};

struct facets {
    const struct planes *level_set;
    struct voxel voxel;
    int first, count; /* planes of cubes */
    struct facet *all;
    size_t *row_start; /* by plane and row, with the end as one more entry */
};

/* One periodic image of a facet. */
struct near_facet {
    const struct facet *facet;
    int cube[3];
    double offset[3]; /* of its centre, from the point of the search */
};

/* The triangles join the centre to each pair of neighbouring points. */
struct fan {
    int count;
    double points[MAX_POLYGON_POINTS][3], centre[3];
};

/* Reads one plane more. False if memory runs out. Release the facets either way. */
bool facets_collect(struct facets *facets, const struct planes *level_set, struct voxel voxel, int first, int count);
void facets_release(struct facets *facets);

/* Visits the facets whose centres lie within `radius`, which must not reach beyond the collected planes. */
typedef void facet_visitor(const struct near_facet *near, void *closure);
void facets_visit(const struct facets *facets, const double point[3], double radius, facet_visitor *visit,
                  void *closure);
void facet_fan(const struct facets *facets, const struct near_facet *near, struct fan *fan);

/* A field's values at the corners of a cube, taken periodically. */
void cube_values(const struct planes *field, const int cube[3], double values[CUBE_CORNERS]);

#endif
