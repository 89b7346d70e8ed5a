#include "io/export/stl.h"

#include "base/error.h"
#include "geometry/parts.h"
#include "geometry/surface.h"
#include "io/export/sink.h"

#include <endian.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Returns the length of the normal, which is twice the triangle's area. */
static double find_normal(struct vertex a, struct vertex b, struct vertex c, double normal[3])
{
    for (int x = 0; x < 3; x++) {
        const int y = (x + 1) % 3, z = (x + 2) % 3;
        normal[x] =
            (double)(b.at[y] - a.at[y]) * (c.at[z] - a.at[z]) - (double)(b.at[z] - a.at[z]) * (c.at[y] - a.at[y]);
    }
    return sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
}

static void measure_triangle(struct vertex a, struct vertex b, struct vertex c, void *closure)
{
    struct stl_facts *facts = closure;
    double normal[3];
    find_normal(a, b, c, normal);
    facts->triangles++;
    facts->volume += (a.at[0] * normal[0] + a.at[1] * normal[1] + a.at[2] * normal[2]) / 6;
}

static void write_triangle(struct vertex a, struct vertex b, struct vertex c, void *sink)
{
    enum { WORDS = 12, RECORD_SIZE = 50 };
    double normal[3];
    const double length = find_normal(a, b, c, normal);
    const struct vertex vectors[] = {
        {{(float)(normal[0] / length), (float)(normal[1] / length), (float)(normal[2] / length)}}, a, b, c};
    uint32_t record[WORDS + 1] = {0};
    memcpy(record, vectors, sizeof vectors);
    for (int w = 0; w < WORDS; w++)
        record[w] = htole32(record[w]);
    sink_write(sink, record, RECORD_SIZE);
}

static int write_parts(const char *path, const struct block *block, const struct parts *parts, struct stl_facts *facts)
{
    if (parts->count == 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s would be empty: no voxel is solid at this threshold; see --threshold",
                    path);
    *facts = (struct stl_facts){.parts = parts->count, .dropped_fragments = parts->dropped};
    surface_visit(block, parts->kept, measure_triangle, facts);
    if (facts->triangles > UINT32_MAX)
        return fail(STARCELL_ERR_ARGUMENT, "%s would have %zu triangles, more than STL can count; lower --repeat", path,
                    facts->triangles);
    if (parts->dropped > 0)
        notice("left out %zu %s that the block's faces cut loose, with %.2g %% of the solid", parts->dropped,
               parts->dropped == 1 ? "fragment" : "fragments",
               100.0 * (double)parts->dropped_voxels / (double)(parts->dropped_voxels + parts->kept_voxels));
    if (parts->count > 1)
        notice("the solid is in %zu separate parts, so it will not print as one", parts->count);

    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    const uint32_t count = htole32((uint32_t)facts->triangles);
    sink_print(sink, "%-80s", "binary STL from starcell");
    sink_write(sink, &count, sizeof count);
    surface_visit(block, parts->kept, write_triangle, sink);
    return sink_finish(sink);
}

int stl_write(const char *path, const struct block *block, struct stl_facts *facts)
{
    for (int axis = 0; axis < 3; axis++)
        if (!(grid_spacing(&block->cell, axis) > 1e-30 && block_length(block, axis) < 1e30))
            return fail(STARCELL_ERR_ARGUMENT, "an edge of %g along %c does not fit STL's float32; see --cell-size",
                        block_length(block, axis), 'x' + axis);
    struct parts parts;
    int status = parts_find(&parts, block);
    if (status == STARCELL_OK)
        status = write_parts(path, block, &parts, facts);
    free(parts.kept);
    return status;
}
