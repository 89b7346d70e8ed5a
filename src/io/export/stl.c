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

struct stl_writer {
    const char *path;
    bool is_graded;
    struct sink *sink;
    struct stl_facts facts;
    size_t degenerate;
};

static void write_triangle(const struct position corners[3], void *closure)
{
    enum { WORDS = 12 };
    struct stl_writer *writer = closure;
    struct facet facet;
    writer->facts.triangles++;
    writer->degenerate += make_facet(&facet, corners, &writer->facts.volume) == 0;
    uint32_t record[WORDS + 1] = {0};
    memcpy(record, &facet, sizeof facet);
    for (int w = 0; w < WORDS; w++)
        record[w] = htole32(record[w]);
    sink_write(writer->sink, record, STL_TRIANGLE_BYTES);
}

static int check_so_far(void *closure)
{
    const struct stl_writer *writer = closure;
    const char *remedy = writer->is_graded ? "give --grade fewer cells" : "lower --repeat";
    if (writer->degenerate > 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s: some triangles are too small for STL's float32; %s", writer->path,
                    remedy);
    if (writer->facts.triangles > UINT32_MAX)
        return fail(STARCELL_ERR_RESOURCES, "%s would have more triangles than an STL can count; %s", writer->path,
                    remedy);
    return sink_status(writer->sink);
}

int stl_check_lengths(const struct block *block)
{
    for (int axis = 0; axis < 3; axis++)
        if (!(grid_spacing(&block->cell, axis) > 1e-30 && block_length(block, axis) < 1e30))
            return fail(STARCELL_ERR_ARGUMENT, "an edge of %g along %c does not fit STL's float32; see --cell-size",
                        block_length(block, axis), 'x' + axis);
    return STARCELL_OK;
}

int stl_write(const char *path, const struct body *body, struct stl_facts *facts)
{
    enum { TITLE_SIZE = 80 };
    struct stl_writer writer = {.path = path, .is_graded = body->block->grading != NULL};
    uint32_t count = 0;
    TRY(stl_check_lengths(body->block));
    TRY(sink_create(&writer.sink, path));
    sink_print(writer.sink, "%-*s", TITLE_SIZE, "binary STL from starcell");
    sink_write(writer.sink, &count, sizeof count);
    const int status = body_visit(
        body, &(struct body_visitor){.triangle = write_triangle, .end_cell = check_so_far, .closure = &writer});
    if (status != STARCELL_OK) {
        sink_discard(writer.sink);
        return status;
    }
    *facts = writer.facts;
    count = htole32((uint32_t)facts->triangles);
    sink_overwrite(writer.sink, TITLE_SIZE, &count, sizeof count);
    return sink_finish(writer.sink);
}
