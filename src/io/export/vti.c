#include "io/export/vti.h"

#include "base/error.h"

#include <inttypes.h>

/* `closing` is 1 for points, which have a further layer along each axis. */
static int extent(const struct block *block, int axis, int closing)
{
    return axis < block->cell.dim ? block_voxels(block, axis) + closing : closing;
}

static uint64_t array_bytes(const struct block *block, int closing)
{
    uint64_t bytes = sizeof(double);
    for (int axis = 0; axis < block->cell.dim; axis++)
        bytes *= (uint64_t)extent(block, axis, closing);
    return bytes;
}

static void declare_array(struct sink *sink, const char *section, const char *name, uint64_t offset)
{
    sink_print(sink,
               "      <%s Scalars=\"%s\">\n"
               "        <DataArray type=\"Float64\" Name=\"%s\" format=\"appended\" offset=\"%" PRIu64 "\"/>\n"
               "      </%s>\n",
               section, name, name, offset, section);
}

static void append_array(struct sink *sink, const struct block *block, int closing)
{
    const uint64_t bytes = array_bytes(block, closing);
    sink_write(sink, &bytes, sizeof bytes);
    for (int k = 0; k == 0 || k < extent(block, 2, closing); k++)
        for (int j = 0; j < extent(block, 1, closing); j++)
            for (int i = 0; i < extent(block, 0, closing); i++)
                sink_write(sink, &block->values[block_index(block, i, j, k)], sizeof(double));
}

static void print_head(struct sink *sink, const struct block *block)
{
    const struct grid *cell = &block->cell;
    const int n[3] = {extent(block, 0, 0), extent(block, 1, 0), extent(block, 2, 0)};
    sink_print(sink,
               "<?xml version=\"1.0\"?>\n"
               "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"%sEndian\" header_type=\"UInt64\">\n"
               "  <ImageData WholeExtent=\"0 %d 0 %d 0 %d\" Origin=\"0 0 0\" Spacing=\"%.17g %.17g %.17g\">\n"
               "    <Piece Extent=\"0 %d 0 %d 0 %d\">\n",
               __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "Big" : "Little", n[0], n[1], n[2], grid_spacing(cell, 0),
               grid_spacing(cell, 1), grid_spacing(cell, cell->dim == 3 ? 2 : 0), n[0], n[1], n[2]);
}

static void begin_data(struct sink *sink)
{
    sink_print(sink, "    </Piece>\n  </ImageData>\n  <AppendedData encoding=\"raw\">\n_");
}

int vti_finish(struct sink *sink)
{
    sink_print(sink, "\n  </AppendedData>\n</VTKFile>\n");
    return sink_finish(sink);
}

int vti_write(const char *path, const char *name, const struct block *block, const struct block *nodes)
{
    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    print_head(sink, block);
    if (nodes)
        declare_array(sink, "PointData", name, sizeof(uint64_t) + array_bytes(block, 0));
    declare_array(sink, "CellData", name, 0);
    begin_data(sink);
    append_array(sink, block, 0);
    if (nodes)
        append_array(sink, nodes, 1);
    return vti_finish(sink);
}

static uint64_t float_bytes(const struct grid *grid, int components)
{
    return grid_points(grid) * (uint64_t)components * sizeof(float);
}

int vti_begin_arrays(struct sink **sink, const char *path, const struct grid *grid, const struct vti_array *arrays,
                     int count)
{
    TRY(sink_create(sink, path));
    print_head(*sink, &(struct block){.cell = *grid, .repeat = {1, 1, 1}});
    sink_print(*sink, "      <CellData Scalars=\"%s\">\n", arrays[0].name);
    uint64_t offset = 0;
    for (const struct vti_array *array = arrays; array < arrays + count; array++) {
        sink_print(*sink,
                   "        <DataArray type=\"Float32\" Name=\"%s\" NumberOfComponents=\"%d\" format=\"appended\" "
                   "offset=\"%" PRIu64 "\"/>\n",
                   array->name, array->components, offset);
        offset += sizeof offset + float_bytes(grid, array->components);
    }
    sink_print(*sink, "      </CellData>\n");
    begin_data(*sink);
    return STARCELL_OK;
}

void vti_start_array(struct sink *sink, const struct grid *grid, int components)
{
    const uint64_t bytes = float_bytes(grid, components);
    sink_write(sink, &bytes, sizeof bytes);
}
