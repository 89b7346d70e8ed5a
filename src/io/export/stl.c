#include "io/export/stl.h"

#include "base/error.h"
#include "io/export/sink.h"

#include <endian.h>
#include <math.h>
#include <string.h>

struct facet {
    float normal[3], corners[3][3];
};

/* The normal is that of the rounded corners. Returns the area. */
static double make_facet(struct facet *facet, const struct position corners[3], double *volume)
{
    double from_first[3][3], normal[3];
    for (int c = 0; c < 3; c++)
        for (int axis = 0; axis < 3; axis++) {
            facet->corners[c][axis] = (float)corners[c].at[axis];
            from_first[c][axis] = facet->corners[c][axis] - facet->corners[0][axis];
        }
    triangle_normal(normal, from_first[0], from_first[1], from_first[2]);
    const double length = length3(normal);
    for (int axis = 0; axis < 3; axis++) {
        facet->normal[axis] = (float)(normal[axis] / length);
        *volume += facet->corners[0][axis] * normal[axis] / 6;
    }
    return length / 2;
}

struct census {
    struct stl_facts facts;
    size_t degenerate;
};

static void measure_triangle(const struct position corners[3], void *closure)
{
    struct census *census = closure;
    struct facet facet;
    census->facts.triangles++;
    census->degenerate += make_facet(&facet, corners, &census->facts.volume) == 0;
}

static void write_triangle(const struct position corners[3], void *sink)
{
    enum { WORDS = 12, RECORD_SIZE = 50 };
    struct facet facet;
    make_facet(&facet, corners, &(double){0});
    uint32_t record[WORDS + 1] = {0};
    memcpy(record, &facet, sizeof facet);
    for (int w = 0; w < WORDS; w++)
        record[w] = htole32(record[w]);
    sink_write(sink, record, RECORD_SIZE);
}

int stl_write(const char *path, const struct body *body, struct stl_facts *facts)
{
    const struct block *block = body->block;
    for (int axis = 0; axis < 3; axis++)
        if (!(grid_spacing(&block->cell, axis) > 1e-30 && block_length(block, axis) < 1e30))
            return fail(STARCELL_ERR_ARGUMENT, "an edge of %g along %c does not fit STL's float32; see --cell-size",
                        block_length(block, axis), 'x' + axis);
    struct census census = {0};
    body_visit_triangles(body, measure_triangle, &census);
    if (census.degenerate > 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s: %zu triangles are too small for STL's float32; lower --repeat", path,
                    census.degenerate);
    *facts = census.facts;

    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    const uint32_t count = htole32((uint32_t)facts->triangles);
    sink_print(sink, "%-80s", "binary STL from starcell");
    sink_write(sink, &count, sizeof count);
    body_visit_triangles(body, write_triangle, sink);
    return sink_finish(sink);
}
