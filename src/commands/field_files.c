#include "commands/field_files.h"

#include "base/error.h"
#include "io/volume/npy.h"
#include "runtime/machine/ranks.h"

static int read_slab(void *values, int first, int count, void *file)
{
    return design_read(file, values, first, count);
}

int field_load(struct field *field, struct design_file *file)
{
    return field_visit(field, ACCESS_WRITE, read_slab, file);
}

static int read_view_slab(void *values, int first, int count, void *view)
{
    return view_read(view, values, first, count);
}

static int read_octant_slab(void *values, int first, int count, void *view)
{
    return view_read_octant(view, values, first, count);
}

int field_load_view(struct field *field, struct view *view)
{
    return field_visit(field, ACCESS_WRITE, field_shape(field).octant ? read_octant_slab : read_view_slab, view);
}

static int write_planes(void *values, int first, int count, void *writer)
{
    return npy_write(writer, values, first, count);
}

int field_save(const struct field *field, const struct grid *grid, const char *path)
{
    struct npy_writer *writer = NULL;
    int status = ranks_agree(field_ranks(field),
                             ranks_self(field_ranks(field)) == 0 ? npy_create(&writer, path, grid) : STARCELL_OK);
    if (status == STARCELL_OK)
        status = field_stream(field, write_planes, writer);
    if (status == STARCELL_OK)
        status = ranks_agree(field_ranks(field), writer ? npy_finish(writer) : STARCELL_OK);
    npy_destroy(writer);
    /* The name passed its check before the work, so this is no refusal. */
    return status == STARCELL_ERR_ARGUMENT ? STARCELL_ERR_IO : status;
}
