#include "io/scan/vtk_image.h"

#include <math.h>
#include <string.h>

int vtk_image_create(struct reader **reader, const char *path)
{
    TRY(flat_create(reader, sizeof(struct vtk_image), path, SCAN_VOLUME));
    for (int axis = 0; axis < 3; axis++)
        ((struct vtk_image *)*reader)->spacing[axis] = 1;
    return STARCELL_OK;
}

void vtk_image_set_extent(struct vtk_image *image, const double extent[6])
{
    for (int axis = 0; axis < 3; axis++)
        image->points[axis] = extent[2 * axis + 1] - extent[2 * axis] + 1;
}

struct vtk_array *vtk_image_add(struct vtk_image *image, const char *name, struct vtk_array array)
{
    static const char *const own[] = {"vtkGhostType", "vtkGhostLevels", "vtkValidPointMask", "vtkOriginalPointIds",
                                      "vtkOriginalCellIds"};
    for (size_t o = 0; o < sizeof own / sizeof own[0]; o++)
        if (strcmp(name, own[o]) == 0)
            return NULL;
    if (!array_names_add(&image->names, name))
        return NULL;
    struct vtk_array *place = &image->arrays[image->names.count - 1];
    *place = array;
    return place;
}

/* Arrays on cells come before those on points. Among them it is the active one, or density, or the only one. */
static int usual_array(struct vtk_image *image)
{
    bool on_cells = false;
    for (int a = 0; a < image->names.count; a++)
        on_cells = on_cells || image->arrays[a].on_cells;
    int count = 0, actives = 0, last = -1, active = -1, density = -1;
    for (int a = 0; a < image->names.count; a++) {
        if (image->arrays[a].on_cells != on_cells)
            continue;
        count++;
        last = a;
        actives += image->arrays[a].active;
        active = image->arrays[a].active ? a : active;
        density = strcmp(image->names.at[a], "density") == 0 ? a : density;
    }
    const int usual = actives == 1 ? active : count == 1 ? last : density;
    if (usual >= 0 && usual != density && (image->names.count > 1 || image->has_colours))
        reader_remark(&image->flat.reader, "holds several arrays, of which \"%s\" is taken; %s", image->names.at[usual],
                      image->has_colours ? "its active scalars have several components" : "--array chooses another");
    return usual;
}

int vtk_image_choose(struct vtk_image *image, const char *wanted, const struct vtk_array **chosen)
{
    struct reader *reader = &image->flat.reader;
    if (image->names.count == 0)
        return fail(STARCELL_ERR_FORMAT, "%s has no array with one number for each cell or point", reader->name);
    int index = 0;
    TRY(reader_choose_name(reader, "arrays", &image->names, wanted, wanted ? -1 : usual_array(image), &index));
    for (int a = index + 1; wanted && a < image->names.count; a++)
        if (!image->arrays[index].on_cells && image->arrays[a].on_cells && strcmp(image->names.at[a], wanted) == 0)
            index = a;
    const struct vtk_array *array = *chosen = &image->arrays[index];
    uint64_t shape[3];
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = (uint64_t)fmin(fmax(image->points[axis] - array->on_cells, 1), UINT32_MAX);
    TRY(reader_set_shape(reader, 3, shape, NULL));
    for (int axis = 0; axis < 3; axis++)
        TRY(reader_set_spacing(reader, axis, image->spacing[axis]));
    image->flat.source.coding = array->coding;
    image->flat.source.offset = array->offset;
    image->flat.source.in_255ths = array->in_255ths;
    return flat_lay_out(&image->flat, array->type, FIRST_AXIS_FASTEST, NULL);
}
