#include "io/scan/scan.h"

#include "io/scan/window.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const double SMALLEST_WINDOW = 0x1p28, LARGEST_WINDOW = 0x1p31;

struct scan {
    struct scan_facts facts;
    struct reader *reader;
    int stored_axis[3];     /* of each axis of the cell; those with one voxel come last */
    struct voxel_box whole; /* the cell, in the storage's axes */
    struct window window;   /* unused if the reader reads planes */
};

static reader_opener *find_opener(const struct input *input, enum input_format format)
{
    static reader_opener *const openers[FORMAT_COUNT] = {
        [FORMAT_NPY] = npy_open, [FORMAT_HDF5] = hdf5_open, [FORMAT_PNG] = png_open,   [FORMAT_TIFF] = tiff_open,
        [FORMAT_BMP] = bmp_open, [FORMAT_XML] = vti_open,   [FORMAT_NRRD] = nrrd_open, [FORMAT_VTK] = vtk_open};
    return format == FORMAT_UNKNOWN && metaimage_recognize(input) ? metaimage_open : openers[format];
}

bool scan_recognize(const struct input *input, enum input_format format)
{
    return find_opener(input, format) != NULL;
}

static int open_file(struct reader **reader, const struct input *input, const struct scan_request *request)
{
    if (request->raw.axes > 0)
        return raw_open(reader, input, &request->raw);
    enum input_format format = FORMAT_UNKNOWN;
    TRY(input_find_format(input, &format));
    reader_opener *open = find_opener(input, format);
    return open ? open(reader, input, request->array) : fail(STARCELL_ERR_FORMAT, "%s is no scan", input->name);
}

/* Moves the axes with one voxel to the end, and returns how many have more. `places` follows. */
static int drop_single_axes(struct scan *scan, int places[3])
{
    int kept = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int stored = scan->stored_axis[axis], place = places[axis];
        if (scan->whole.count[stored] == 1)
            continue;
        scan->stored_axis[axis] = scan->stored_axis[kept];
        places[axis] = places[kept];
        scan->stored_axis[kept] = stored;
        places[kept++] = place;
    }
    return kept;
}

static int apply_crop(struct scan *scan, const struct crop *crop, int axes)
{
    const struct reader *reader = scan->reader;
    if (crop->axes > axes)
        return fail(STARCELL_ERR_ARGUMENT, "--crop has %d ranges, but %s has %d axes", crop->axes, reader->name, axes);
    scan->facts.crop.axes = axes;
    for (int axis = 0; axis < axes; axis++) {
        const int stored = scan->stored_axis[axis];
        const int64_t size = reader->shape[stored], first = axis < crop->axes ? crop->first[axis] : 0;
        const int64_t end = axis < crop->axes && crop->end[axis] >= 0 ? crop->end[axis] : size;
        if (first >= end || end > size)
            return fail(STARCELL_ERR_ARGUMENT,
                        "--crop has %" PRId64 ":%" PRId64 " along %c, where %s has %" PRId64 " voxels; the range must "
                        "lie within 0:%" PRId64 ", and end after its start",
                        first, end, 'x' + axis, reader->name, size, size);
        scan->facts.crop.first[axis] = first;
        scan->facts.crop.end[axis] = end;
        scan->whole.first[stored] = reader->reversed[stored] ? size - end : first;
        scan->whole.count[stored] = end - first;
    }
    return STARCELL_OK;
}

static void name_axes(struct scan *scan, const int places[3])
{
    static const char *const words[][2] = {
        [SCAN_ARRAY] = {"the array's indices are x, y", "the array's indices are x, y, z"},
        [SCAN_VOLUME] = {"those of the file", "those of the file"},
        [SCAN_PICTURE] = {"x to the right, y up", "x to the right, y up, z through the slices"}};
    struct scan_facts *facts = &scan->facts;
    const bool is_turned = facts->grid.dim == 2 && places[1] == 2;
    const int length =
        snprintf(facts->axes, sizeof facts->axes, "%s", words[scan->reader->kind][facts->grid.dim == 3 || is_turned]);
    if (is_turned)
        (void)snprintf(facts->axes + length, sizeof facts->axes - (size_t)length,
                       "; of those, %c and z are the x and y of this 2D cell", 'x' + places[0]);
}

static int find_grid(struct scan *scan, const struct scan_request *request)
{
    const struct reader *reader = scan->reader;
    struct scan_facts *facts = &scan->facts;
    int places[3] = {0, 1, 2};
    for (int axis = 0; axis < 3; axis++) {
        scan->stored_axis[axis] = axis < 2 && reader->transposed ? !axis : axis;
        scan->whole.count[axis] = reader->shape[axis];
        facts->crop_axis[axis] = axis;
    }
    uint64_t shape[3] = {(uint64_t)reader->shape[0], (uint64_t)reader->shape[1], (uint64_t)reader->shape[2]};
    const int axes = drop_single_axes(scan, places);
    if (axes < 2)
        return refuse_shape(reader->name, reader->axes, shape);
    TRY(apply_crop(scan, &request->crop, axes));
    const int file_axes[] = {places[0], places[1], places[2]};
    const int dim = drop_single_axes(scan, facts->crop_axis);
    if (dim < 2)
        return fail(STARCELL_ERR_ARGUMENT, "--crop must leave at least 2 voxels along two axes");
    for (int axis = 0; axis < 3; axis++) {
        places[axis] = file_axes[facts->crop_axis[axis]];
        shape[axis] = (uint64_t)scan->whole.count[scan->stored_axis[axis]];
    }
    TRY(grid_from_shape(&facts->grid, reader->name, dim, shape));
    name_axes(scan, places);
    const double bytes = (double)grid_points(&facts->grid) * sizeof(double);
    if (request->most_bytes > 0 && bytes > request->most_bytes)
        return fail(STARCELL_ERR_RESOURCES,
                    "the %" PRIu64 " x %" PRIu64 " x %" PRIu64 " voxels of %s need over %.1f GiB of host memory, and "
                    "%.1f GiB are available; use more ranks, or take a part with --crop",
                    shape[0], shape[1], shape[2], reader->name, bytes / 0x1p30, request->most_bytes / 0x1p30);
    return STARCELL_OK;
}

/* An axis without a spacing gets that of the first that has one. */
static void find_lengths(struct scan *scan)
{
    struct scan_facts *facts = &scan->facts;
    double usual = 0;
    for (int axis = facts->grid.dim - 1; axis >= 0; axis--)
        if (scan->reader->spacing[scan->stored_axis[axis]] > 0)
            usual = scan->reader->spacing[scan->stored_axis[axis]];
    facts->has_spacing = usual > 0;
    for (int axis = 0; axis < facts->grid.dim && facts->has_spacing; axis++) {
        const int stored = scan->stored_axis[axis];
        const double spacing = scan->reader->spacing[stored];
        facts->grid.length[axis] = facts->grid.n[axis] * (spacing > 0 ? spacing : usual);
        facts->spacing_is_guessed |= spacing == 0 || (stored == 2 && scan->reader->spacing_is_guessed);
    }
}

/* One pass through some planes. Each of its three aims may be NULL. */
struct pass {
    const struct scan *scan;
    struct voxel_box planes, stored;
    struct census *census;
    struct window *window;
    double *values;
    const double *table; /* for the values */
    int64_t voxels;      /* that came */
};

static int take_patch(const struct patch *stored, void *closure)
{
    struct pass *pass = closure;
    const struct scan *scan = pass->scan;
    struct patch clipped = *stored;
    if (!patch_clip(&clipped, &pass->stored))
        return STARCELL_OK;
    if (!item_types_equal(stored->type, scan->reader->type) && !item_types_equal(scan->reader->type, ITEM_DOUBLE))
        return fail_changed(scan->reader);
    struct patch patch = clipped;
    for (int axis = 0; axis < 3; axis++) {
        const int from = scan->stored_axis[axis];
        const bool reversed = scan->reader->reversed[from];
        patch.box.count[axis] = clipped.box.count[from];
        patch.box.first[axis] = reversed ? box_end(&scan->whole, from) - box_end(&clipped.box, from)
                                         : clipped.box.first[from] - scan->whole.first[from];
        patch.strides[axis] = reversed ? -clipped.strides[from] : clipped.strides[from];
        patch.bytes += reversed ? (clipped.box.count[from] - 1) * clipped.strides[from] : 0;
    }
    pass->voxels += patch.box.count[0] * patch.box.count[1] * patch.box.count[2];
    if (pass->census)
        census_take(pass->census, &patch);
    if (pass->values)
        patch_convert(patch, pass->table, &pass->planes, pass->values);
    return pass->window ? window_take(pass->window, patch) : STARCELL_OK;
}

static struct voxel_box box_of_planes(const struct grid *grid, int64_t first, int64_t count)
{
    return (struct voxel_box){{first, 0, 0}, {count, grid->n[1], grid->n[2]}};
}

static int run_pass(struct scan *scan, struct pass pass)
{
    const int from = scan->stored_axis[0];
    const struct voxel_box *planes = &pass.planes;
    pass.scan = scan;
    pass.stored = scan->whole;
    pass.stored.first[from] +=
        scan->reader->reversed[from] ? scan->whole.count[from] - box_end(planes, 0) : planes->first[0];
    pass.stored.count[from] = planes->count[0];
    int status = scan->reader->visit(scan->reader, &pass.stored, (struct patch_visitor){take_patch, &pass});
    if (status == STARCELL_OK && pass.voxels != planes->count[0] * planes->count[1] * planes->count[2])
        status = fail_changed(scan->reader);
    if (status != STARCELL_OK)
        scan->window.box.count[0] = 0;
    return status;
}

static void pass_on_remarks(const struct reader *reader)
{
    const char *line = reader->remarks.length && !reader->remarks.failed ? reader->remarks.bytes : "";
    for (size_t length = 0; *line; line += length + 1) {
        length = strcspn(line, "\n");
        notice("%s %.*s", reader->name, (int)length, line);
    }
    if (reader->findings & FOUND_COLOURS)
        notice("%s has colours, which count as the mean of red, green and blue, so that some may merge; --array red, "
               "green or blue takes one of those",
               reader->name);
    if (reader->described_slices > 0 && reader->described_slices != (double)reader->shape[2])
        notice("%s holds %" PRId64
               " slices, but its description has %.0f; if the scan has more files, give their folder",
               reader->name, reader->shape[2], reader->described_slices);
}

/* The pass that takes the census also fills the first window, which is the only one of most scans. */
static int survey(struct scan *scan, const struct scan_request *request)
{
    const struct reader *reader = scan->reader;
    struct scan_facts *facts = &scan->facts;
    const struct grid *grid = &facts->grid;
    facts->stored = reader;
    if (request->array && !*reader->array && strcmp(request->array, "0") != 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s has one array without a name, so --array \"%s\" has nothing to choose",
                    reader->name, request->array);
    if (!isfinite(reader->offset) || !isnormal(reader->slope))
        return fail(STARCELL_ERR_FORMAT, "%s is damaged: its calibration has a slope of %g and an offset of %g",
                    reader->name, reader->slope, reader->offset);
    TRY(find_grid(scan, request));
    find_lengths(scan);
    const double share = (double)(grid_points(grid) * reader->type.size) / fmax(request->sharers, 1);
    const double usual = fmin(fmax(share, SMALLEST_WINDOW), LARGEST_WINDOW);
    scan->window = window_plan(grid, reader->type, request->window_bytes > 0 ? request->window_bytes : usual);
    window_move(&scan->window, grid, 0);
    TRY(census_start(&facts->census, grid, reader->type));
    TRY(run_pass(scan, (struct pass){.planes = box_of_planes(grid, 0, grid->n[0]),
                                     .census = &facts->census,
                                     .window = reader->reads_planes ? NULL : &scan->window}));
    census_end(&facts->census, reader->offset, reader->slope);
    pass_on_remarks(reader);
    return STARCELL_OK;
}

/* Takes over the reader. */
static int finish_opening(struct scan **scan, struct reader *reader, int status, const struct scan_request *request)
{
    *scan = status == STARCELL_OK ? calloc(1, sizeof **scan) : NULL;
    if (!*scan) {
        reader_close(reader);
        return status == STARCELL_OK ? fail_memory() : status;
    }
    (*scan)->reader = reader;
    status = survey(*scan, request);
    if (status != STARCELL_OK) {
        scan_close(*scan);
        *scan = NULL;
    }
    return status;
}

int scan_open(struct scan **scan, const char *path, const struct scan_request *request)
{
    struct reader *reader = NULL;
    struct input input;
    struct stat kind;
    int status = input_open(&input, path);
    if (status == STARCELL_OK)
        status = open_file(&reader, &input, request);
    else if (request->raw.axes == 0 && stat(path, &kind) == 0 && S_ISDIR(kind.st_mode))
        status = folder_open(&reader, path, request->array);
    input_close(&input);
    return finish_opening(scan, reader, status, request);
}

int scan_open_array(struct scan **scan, const struct starcell_array *array, const struct scan_request *request)
{
    struct reader *reader = NULL;
    int status = request->raw.axes > 0 ? fail(STARCELL_ERR_ARGUMENT, "--raw is for files, and not for an array")
                                       : array_open(&reader, array);
    status = finish_opening(scan, reader, status, request);
    return status == STARCELL_ERR_FORMAT ? STARCELL_ERR_ARGUMENT : status;
}

void scan_close(struct scan *scan)
{
    if (!scan)
        return;
    reader_close(scan->reader);
    census_release(&scan->facts.census);
    window_release(&scan->window);
    free(scan);
}

const struct scan_facts *scan_facts(const struct scan *scan)
{
    return &scan->facts;
}

static int read_through_windows(struct scan *scan, const double *table, const struct voxel_box *planes, double *values)
{
    struct window *window = &scan->window;
    for (int64_t plane = planes->first[0]; plane < box_end(planes, 0); plane = box_end(&window->box, 0)) {
        if (plane < window->box.first[0] || plane >= box_end(&window->box, 0)) {
            window_move(window, &scan->facts.grid, (int)plane);
            TRY(run_pass(scan, (struct pass){.planes = window->box, .window = window}));
        }
        window_convert(window, table, planes, values);
    }
    return STARCELL_OK;
}

static void calibrate(const struct reader *reader, double *values, size_t count)
{
    const double offset = reader->offset, slope = reader->slope;
    if (offset != 0 || slope != 1)
        for (size_t v = 0; v < count; v++)
            values[v] = calibrated(values[v], offset, slope);
}

void scan_fill_table(const struct scan *scan, double *table)
{
    const size_t patterns = item_patterns(scan->reader->type);
    for (unsigned pattern = 0; pattern < patterns; pattern++)
        table[pattern] = pattern_value(pattern, scan->reader->type);
    calibrate(scan->reader, table, patterns);
}

int scan_read(struct scan *scan, const double *table, double *values, int first, int count)
{
    const struct grid *grid = &scan->facts.grid;
    const struct voxel_box planes = box_of_planes(grid, first, count);
    TRY(input_check_planes(scan->reader->name, grid, first, count));
    if (count == 0)
        return STARCELL_OK;
    TRY(scan->reader->reads_planes ? run_pass(scan, (struct pass){.planes = planes, .values = values, .table = table})
                                   : read_through_windows(scan, table, &planes, values));
    if (!table)
        calibrate(scan->reader, values, (size_t)count * grid_plane_points(grid));
    return STARCELL_OK;
}
