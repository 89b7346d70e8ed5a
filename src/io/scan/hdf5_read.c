/* A dataset of HDF5. Its axes are taken as those of an array of NumPy. */
#include "io/result/netcdf_lock.h"
#include "io/scan/formats.h"

#include <hdf5.h>
#include <stdlib.h>

enum { BLOCK_ITEMS = 1 << 18 };

struct hdf5_reader {
    struct reader reader;
    hid_t file, dataset, space, type; /* 0 until they are open */
    int rank, kept[3];
    int64_t chunk[3];
    struct array_names names;
};

/* netCDF-C calls HDF5 too, and neither is thread-safe. HDF5 prints its errors unless it is told otherwise. */
#define QUIETLY(status, call)                                                                                          \
    do {                                                                                                               \
        netcdf_lock();                                                                                                 \
        H5E_BEGIN_TRY                                                                                                  \
        {                                                                                                              \
            (status) = (call);                                                                                         \
        }                                                                                                              \
        H5E_END_TRY;                                                                                                   \
        (void)netcdf_unlock(0);                                                                                        \
    } while (0)

static int fail_damaged(const struct hdf5_reader *hdf5)
{
    return fail(STARCELL_ERR_FORMAT, "%s is truncated, damaged or still being written", hdf5->reader.name);
}

/* NetCDF gives each variable a list of its dimensions. */
static bool lacks_density(const char *path)
{
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const bool lacks = file >= 0 && H5Aexists_by_name(file, "density", "DIMENSION_LIST", H5P_DEFAULT) <= 0;
    (void)H5Fclose(file);
    return lacks;
}

bool hdf5_is_result(const struct input *input)
{
    bool lacks = false;
    QUIETLY(lacks, lacks_density(input->name));
    return !lacks;
}

static int close_all(const struct hdf5_reader *hdf5)
{
    const hid_t handles[] = {hdf5->space, hdf5->dataset, hdf5->file};
    for (size_t h = 0; h < sizeof handles / sizeof handles[0]; h++)
        if (handles[h] > 0)
            (void)H5Idec_ref(handles[h]);
    return STARCELL_OK;
}

static void release(struct reader *reader)
{
    (void)LOCKED(close_all((const struct hdf5_reader *)reader));
}

/* The type in memory. Returns false unless the dataset holds numbers; h5py's booleans are an enumeration. */
static bool find_type(hid_t dataset, struct item_type *item, hid_t *native)
{
    const hid_t stored = H5Dget_type(dataset);
    const H5T_class_t kind = H5Tget_class(stored);
    const size_t size = H5Tget_size(stored);
    const bool is_signed = H5Tget_sign(stored) != H5T_SGN_NONE;
    (void)H5Tclose(stored);
    const hid_t integers[][2] = {{H5T_NATIVE_UINT8, H5T_NATIVE_INT8},
                                 {H5T_NATIVE_UINT16, H5T_NATIVE_INT16},
                                 {H5T_NATIVE_UINT32, H5T_NATIVE_INT32},
                                 {H5T_NATIVE_UINT64, H5T_NATIVE_INT64}};
    const int power = (size > 1) + (size > 2) + (size > 4);
    *native = kind != H5T_FLOAT ? integers[power][is_signed] : size > 4 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    *item = (struct item_type){kind == H5T_FLOAT ? 'f' : is_signed ? 'i' : 'u', H5Tget_size(*native), false};
    return kind == H5T_INTEGER || kind == H5T_ENUM || kind == H5T_FLOAT;
}

static bool is_image(hid_t group, const char *name)
{
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK];
    int long_axes = 0;
    for (int axis = H5Sget_simple_extent_dims(space, shape, NULL) - 1; axis >= 0; axis--)
        long_axes += shape[axis] > 1;
    struct item_type item;
    hid_t native = 0;
    const bool is = long_axes >= 2 && find_type(dataset, &item, &native);
    (void)H5Sclose(space);
    (void)H5Dclose(dataset);
    return is;
}

/* Links to other files are followed only if --array names them. */
static herr_t list_link(hid_t group, const char *name, const H5L_info_t *link, void *names)
{
    return link->type == H5L_TYPE_HARD && is_image(group, name) && !array_names_add(names, name);
}

static int open_dataset(struct hdf5_reader *hdf5, const char *wanted)
{
    struct reader *reader = &hdf5->reader;
    hdf5->file = H5Fopen(reader->name, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (hdf5->file < 0)
        return fail_damaged(hdf5);
    if (wanted && is_image(hdf5->file, wanted)) {
        copy_printable(reader->array, sizeof reader->array, wanted);
    } else {
        int chosen = 0;
        if (H5Lvisit(hdf5->file, H5_INDEX_NAME, H5_ITER_INC, list_link, &hdf5->names) < 0)
            return fail_damaged(hdf5);
        if (hdf5->names.count == 0)
            return fail(STARCELL_ERR_FORMAT,
                        "%s has no variable named density, and no other array of numbers with 2 or 3 axes",
                        reader->name);
        TRY(reader_choose_name(reader, "datasets", &hdf5->names, wanted, -1, &chosen));
    }
    hdf5->dataset = H5Dopen2(hdf5->file, wanted ? wanted : reader->array, H5P_DEFAULT);
    hdf5->space = H5Dget_space(hdf5->dataset);
    hsize_t sizes[H5S_MAX_RANK];
    uint64_t shape[H5S_MAX_RANK];
    hdf5->rank = H5Sget_simple_extent_dims(hdf5->space, sizes, NULL);
    if (hdf5->rank < 0 || !find_type(hdf5->dataset, &reader->type, &hdf5->type))
        return fail_damaged(hdf5);
    for (int axis = 0; axis < hdf5->rank; axis++)
        shape[axis] = sizes[axis];
    return reader_set_shape(reader, hdf5->rank, shape, hdf5->kept);
}

static int check_filters(const struct hdf5_reader *hdf5, hid_t properties)
{
    for (int f = 0; f < H5Pget_nfilters(properties); f++) {
        char name[64] = "";
        const H5Z_filter_t filter = H5Pget_filter2(properties, (unsigned)f, NULL, NULL, NULL, sizeof name, name, NULL);
        copy_printable(name, sizeof name, name);
        if (H5Zfilter_avail(filter) <= 0)
            return fail(STARCELL_ERR_FORMAT,
                        "%s is compressed by the filter %d (%s), which this HDF5 lacks; save it with gzip, or set "
                        "HDF5_PLUGIN_PATH",
                        hdf5->reader.name, filter, name);
    }
    return STARCELL_OK;
}

/* HDF5 would give a fill value for whatever was never written. */
static int check_storage(struct hdf5_reader *hdf5, H5D_layout_t layout)
{
    struct reader *reader = &hdf5->reader;
    double chunks = 1;
    hsize_t written = layout == H5D_VIRTUAL || H5Dget_storage_size(hdf5->dataset) > 0;
    if (layout == H5D_CHUNKED && written && H5Dget_num_chunks(hdf5->dataset, hdf5->space, &written) < 0)
        return fail_damaged(hdf5);
    for (int axis = 0; axis < 3 && layout == H5D_CHUNKED; axis++) {
        const int64_t along = (reader->shape[axis] - 1) / hdf5->chunk[axis] + 1;
        chunks *= (double)along;
    }
    if ((double)written < 0.01 * chunks)
        return fail(STARCELL_ERR_FORMAT, "%s declares the dataset \"%s\", but holds %s of its values", reader->name,
                    reader->array, written ? "under 1 %" : "none");
    if (layout == H5D_VIRTUAL)
        reader_remark(reader, "takes \"%s\" from other files; HDF5 gives a fill value for any that is missing",
                      reader->array);
    if ((double)written < chunks)
        reader_remark(reader, "holds only %.0f of the %.0f chunks of \"%s\"; the others count as its fill value",
                      (double)written, chunks, reader->array);
    return STARCELL_OK;
}

static int take_layout(struct hdf5_reader *hdf5)
{
    const hid_t properties = H5Dget_create_plist(hdf5->dataset);
    const H5D_layout_t layout = H5Pget_layout(properties);
    hsize_t chunk[H5S_MAX_RANK];
    const bool chunked = layout == H5D_CHUNKED && H5Pget_chunk(properties, hdf5->rank, chunk) == hdf5->rank;
    for (int axis = 0; axis < 3; axis++)
        hdf5->chunk[axis] =
            chunked && axis < hdf5->reader.axes && chunk[hdf5->kept[axis]] > 0 ? (int64_t)chunk[hdf5->kept[axis]] : 1;
    hdf5->reader.reads_planes = hdf5->chunk[0] == 1;
    const int status = check_filters(hdf5, properties);
    (void)H5Pclose(properties);
    return status == STARCELL_OK ? check_storage(hdf5, layout) : status;
}

/* Leaves the values alone unless the dataset has that many in this attribute. */
static bool read_attribute(const struct hdf5_reader *hdf5, const char *name, int count, double *values)
{
    const hid_t attribute = H5Aopen(hdf5->dataset, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    const bool given = attribute >= 0 && H5Sget_simple_extent_npoints(space) == count &&
                       H5Aread(attribute, H5T_NATIVE_DOUBLE, values) >= 0;
    (void)H5Sclose(space);
    (void)H5Aclose(attribute);
    return given;
}

/* The calibration is NetCDF's. Fiji, ilastik and others share the spacing, which follows the dataset's axes. */
static int take_scales(struct hdf5_reader *hdf5)
{
    struct reader *reader = &hdf5->reader;
    double spacing[3];
    (void)read_attribute(hdf5, "scale_factor", 1, &reader->slope);
    (void)read_attribute(hdf5, "add_offset", 1, &reader->offset);
    if (!read_attribute(hdf5, "element_size_um", reader->axes, spacing))
        return STARCELL_OK;
    for (int axis = 0; axis < reader->axes; axis++)
        TRY(reader_set_spacing(reader, axis, spacing[axis]));
    copy_printable(reader->unit, sizeof reader->unit, "um");
    return STARCELL_OK;
}

static int open_all(struct hdf5_reader *hdf5, const char *wanted)
{
    TRY(open_dataset(hdf5, wanted));
    TRY(take_layout(hdf5));
    return take_scales(hdf5);
}

static int read_box(const struct hdf5_reader *hdf5, const struct voxel_box *box, void *items)
{
    hsize_t first[H5S_MAX_RANK] = {0}, count[H5S_MAX_RANK];
    for (int axis = 0; axis < hdf5->rank; axis++)
        count[axis] = 1;
    for (int axis = 0; axis < hdf5->reader.axes; axis++) {
        first[hdf5->kept[axis]] = (hsize_t)box->first[axis];
        count[hdf5->kept[axis]] = (hsize_t)box->count[axis];
    }
    const hid_t memory = H5Screate_simple(hdf5->rank, count, NULL);
    const bool read = H5Sselect_hyperslab(hdf5->space, H5S_SELECT_SET, first, NULL, count, NULL) >= 0 &&
                      H5Dread(hdf5->dataset, hdf5->type, memory, hdf5->space, H5P_DEFAULT, items) >= 0;
    (void)H5Sclose(memory);
    return read ? STARCELL_OK : fail_damaged(hdf5);
}

/* Each block is of whole chunks, so that none is decompressed twice. */
static int visit_blocks(const struct hdf5_reader *hdf5, const struct voxel_box *box, const int64_t steps[2],
                        unsigned char *items, struct patch_visitor visitor)
{
    struct patch patch = {*box, items, {0}, hdf5->reader.type};
    int64_t *const first = patch.box.first, *const count = patch.box.count;
    for (; first[0] < box_end(box, 0); first[0] += count[0])
        for (first[1] = box->first[1]; first[1] < box_end(box, 1); first[1] += count[1]) {
            for (int axis = 0; axis < 2; axis++)
                count[axis] = least_of(steps[axis] - first[axis] % steps[axis], box_end(box, axis) - first[axis]);
            patch.strides[2] = (ptrdiff_t)patch.type.size;
            patch.strides[1] = patch.strides[2] * count[2];
            patch.strides[0] = patch.strides[1] * count[1];
            int status = STARCELL_OK;
            QUIETLY(status, read_box(hdf5, &patch.box, items));
            TRY(status);
            TRY(visitor.take(&patch, visitor.closure));
        }
    return STARCELL_OK;
}

static int visit(struct reader *reader, const struct voxel_box *box, struct patch_visitor visitor)
{
    const struct hdf5_reader *hdf5 = (const struct hdf5_reader *)reader;
    const int64_t planes = least_of(hdf5->chunk[0], box->count[0]);
    const int64_t steps[] = {hdf5->chunk[0],
                             hdf5->chunk[1] * (1 + BLOCK_ITEMS / planes / hdf5->chunk[1] / box->count[2])};
    unsigned char *items =
        malloc((size_t)(planes * least_of(steps[1], box->count[1]) * box->count[2]) * reader->type.size);
    const int status = items ? visit_blocks(hdf5, box, steps, items, visitor) : fail_memory();
    free(items);
    return status;
}

int hdf5_open(struct reader **reader, const struct input *input, const char *wanted)
{
    TRY(reader_create(reader, sizeof(struct hdf5_reader), input->name, SCAN_VOLUME));
    (*reader)->visit = visit;
    (*reader)->release = release;
    int status = STARCELL_OK;
    QUIETLY(status, open_all((struct hdf5_reader *)*reader, wanted));
    return status;
}
