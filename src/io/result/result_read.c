#include "io/result/result_read.h"

#include "base/text.h"
#include "io/result/cdf_extent.h"
#include "io/result/netcdf_lock.h"
#include "io/result/recorded.h"
#include "settings/keys.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <netcdf.h>
#include <stdlib.h>
#include <string.h>

struct result_reader {
    char name[PATH_MAX];
    int file; /* -1 until it is open */
    int density;
    int level_set;  /* -1 if the frame has none */
    int frame_axes; /* 0 if the file holds just one design */
    size_t frame;
    struct grid grid;
    struct family family; /* without members unless the file is one */
    double *member_values;
    double value; /* of the family's chosen cell; NAN until there is one */
};

static const char FAMILY_KEY[] = "starcell_family_key", FAMILY_VALUES[] = "starcell_family_values";

static int check(const struct result_reader *reader, int status)
{
    if (status == NC_EHDFERR)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated, damaged or still being written (%s)", reader->name,
                    nc_strerror(status));
    return status == NC_NOERR ? STARCELL_OK
                              : fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", reader->name, nc_strerror(status));
}

/* The caller frees the text. NULL if there is no such text. */
static char *read_text(const struct result_reader *reader, const char *name)
{
    nc_type type = NC_NAT;
    size_t length = 0;
    if (LOCKED(nc_inq_att(reader->file, NC_GLOBAL, name, &type, &length)) != NC_NOERR)
        return NULL;
    char *text = NULL;
    char *stored = NULL;
    if (type == NC_STRING && length == 1 &&
        LOCKED(nc_get_att_string(reader->file, NC_GLOBAL, name, &stored)) == NC_NOERR) {
        text = strdup(stored ? stored : "");
        (void)nc_free_string(1, &stored);
    } else if (type == NC_CHAR) {
        text = calloc(length + 1, 1);
        if (text)
            (void)LOCKED(nc_get_att_text(reader->file, NC_GLOBAL, name, text));
    }
    return text;
}

/* Leaves `values` as they are if the attribute is missing. */
static int read_numbers(const struct result_reader *reader, const char *name, int count, double *values)
{
    size_t length = 0;
    if (LOCKED(nc_inq_attlen(reader->file, NC_GLOBAL, name, &length)) != NC_NOERR)
        return STARCELL_OK;
    if (length != (size_t)count || LOCKED(nc_get_att_double(reader->file, NC_GLOBAL, name, values)) != NC_NOERR)
        return fail(STARCELL_ERR_FORMAT, "%s: the attribute %s must hold %d number%s", reader->name, name, count,
                    count == 1 ? "" : "s");
    return STARCELL_OK;
}

static int check_version(const struct result_reader *reader)
{
    double version = RESULT_FORMAT_VOXELS;
    TRY(read_numbers(reader, "starcell_format_version", 1, &version));
    if (version != RESULT_FORMAT_VOXELS && version != RESULT_FORMAT_PART)
        return fail(STARCELL_ERR_FORMAT,
                    "%s has format version %g, but this starcell reads versions up to %d; update starcell",
                    reader->name, version, RESULT_FORMAT_LATEST);
    return STARCELL_OK;
}

static int read_shape(struct result_reader *reader, size_t *frames)
{
    if (LOCKED(nc_inq_varid(reader->file, "density", &reader->density)) != NC_NOERR)
        return fail(STARCELL_ERR_FORMAT,
                    "%s has no variable named density, so it is not a result of starcell or muTopOpt", reader->name);
    int axes = 0;
    int dimensions[NC_MAX_VAR_DIMS] = {0};
    int unlimited = -1;
    TRY(check(reader, LOCKED(nc_inq_var(reader->file, reader->density, NULL, NULL, &axes, dimensions, NULL))));
    TRY(check(reader, LOCKED(nc_inq_unlimdim(reader->file, &unlimited))));
    uint64_t shape[NC_MAX_VAR_DIMS] = {0};
    for (int axis = 0; axis < axes; axis++) {
        char name[NC_MAX_NAME + 1] = "";
        size_t length = 0;
        TRY(check(reader, LOCKED(nc_inq_dim(reader->file, dimensions[axis], name, &length))));
        shape[axis] = length;
        if (axis == 0)
            reader->frame_axes = dimensions[0] == unlimited || strcmp(name, "frame") == 0;
        const bool names_axis = strcmp(name, "nx") == 0 || strcmp(name, "ny") == 0 || strcmp(name, "nz") == 0;
        if (names_axis && name[1] - 'x' != axis - reader->frame_axes)
            return fail(STARCELL_ERR_FORMAT, "%s: %s is dimension %d of density; the order must be frame, nx, ny, nz",
                        reader->name, name, axis + 1);
    }
    *frames = reader->frame_axes ? shape[0] : 1;
    return grid_from_shape(&reader->grid, reader->name, axes - reader->frame_axes, shape + reader->frame_axes);
}

static int read_cell(struct result_reader *reader)
{
    struct grid *grid = &reader->grid;
    double points[3] = {grid->n[0], grid->n[1], grid->n[2]};
    TRY(read_numbers(reader, "nb_grid_pts", grid->dim, points));
    TRY(read_numbers(reader, "domain_lengths", grid->dim, grid->length));
    for (int axis = 0; axis < 3; axis++) {
        if (points[axis] != grid->n[axis])
            return fail(STARCELL_ERR_FORMAT, "%s: nb_grid_pts gives %g points along %c, but density has %d",
                        reader->name, points[axis], 'x' + axis, grid->n[axis]);
        if (!(grid->length[axis] > 0 && isfinite(grid->length[axis])))
            return fail(STARCELL_ERR_FORMAT, "%s: domain_lengths gives %g along %c; it must be a number > 0",
                        reader->name, grid->length[axis], 'x' + axis);
    }
    return STARCELL_OK;
}

static bool run_is_unfinished(const struct result_reader *reader)
{
    char *message = read_text(reader, "optimizer_message");
    const bool unfinished = message && (message[0] == ' ' || strncmp(message, "RUNNING", strlen("RUNNING")) == 0);
    free(message);
    return unfinished;
}

/* NaN if it cannot be read. */
static double last_value(const struct result_reader *reader, int variable, size_t frame)
{
    const int *n = reader->grid.n;
    const size_t last[] = {frame, (size_t)n[0] - 1, (size_t)n[1] - 1, (size_t)n[2] - 1};
    double value = 0;
    const int status = LOCKED(nc_get_var1_double(reader->file, variable, last + 1 - reader->frame_axes, &value));
    return status == NC_NOERR ? value : NAN;
}

/* A killed run may end within a frame. A finished one that is short was cut afterwards, and its result is gone. */
static int choose_frame(struct result_reader *reader, size_t frames, const struct cdf_extent *extent, uint64_t size)
{
    size_t whole = extent->complete || extent->whole_records > frames ? frames : extent->whole_records;
    if (!extent->complete && (whole == 0 || !reader->frame_axes || !run_is_unfinished(reader)))
        return fail(STARCELL_ERR_FORMAT, "%s is truncated: its %" PRIu64 " bytes hold %zu of its %zu frames",
                    reader->name, size, whole, frames);
    /* A writer that fills each frame first leaves the fill value where it was stopped. */
    if (whole > 0 && last_value(reader, reader->density, whole - 1) == NC_FILL_DOUBLE)
        whole--;
    if (whole == 0)
        return fail(STARCELL_ERR_FORMAT,
                    "%s holds no design: its run ended before the first frame (output.dump_every saves frames on the "
                    "way)",
                    reader->name);
    if (whole < frames)
        notice("%s: its run ended within a frame; using frame %zu of %zu, the last whole one", reader->name, whole,
               frames);
    reader->frame = whole - 1;
    return STARCELL_OK;
}

static int find_level_set(struct result_reader *reader)
{
    int variables[2] = {reader->density}, axes[2] = {0}, dimensions[2][NC_MAX_VAR_DIMS] = {{0}};
    reader->level_set = -1;
    if (LOCKED(nc_inq_varid(reader->file, "level_set", &variables[1])) != NC_NOERR)
        return STARCELL_OK;
    for (int v = 0; v < 2; v++)
        TRY(check(reader, LOCKED(nc_inq_var(reader->file, variables[v], NULL, NULL, &axes[v], dimensions[v], NULL))));
    if (axes[0] != axes[1] || memcmp(dimensions[0], dimensions[1], sizeof dimensions[0]) != 0)
        return fail(STARCELL_ERR_FORMAT, "%s: level_set must have the dimensions of density", reader->name);
    if (!isnan(last_value(reader, variables[1], reader->frame)))
        reader->level_set = variables[1];
    return STARCELL_OK;
}

static bool has_attribute(const struct result_reader *reader, const char *name)
{
    return LOCKED(nc_inq_attid(reader->file, NC_GLOBAL, name, &(int){0})) == NC_NOERR;
}

static int read_family_key(struct result_reader *reader)
{
    char *path = read_text(reader, FAMILY_KEY);
    const struct key *key = path ? key_find(path) : NULL;
    free(path);
    if (!key || (key->type != KEY_NUMBER && key->type != KEY_INTERVAL && key->type != KEY_CONDUCTIVITY))
        return fail(STARCELL_ERR_FORMAT,
                    "%s: the attribute %s must name a key that takes a number, such as target.young_modulus",
                    reader->name, FAMILY_KEY);
    reader->family.key = key->path;
    return STARCELL_OK;
}

static int read_family_values(struct result_reader *reader, size_t frames)
{
    size_t length = 0;
    (void)LOCKED(nc_inq_attlen(reader->file, NC_GLOBAL, FAMILY_VALUES, &length));
    if (length != frames || length == 0 || length > INT_MAX)
        return fail(STARCELL_ERR_FORMAT,
                    "%s: the attribute %s holds %zu values for %zu frames; a family has one for each, and at least one",
                    reader->name, FAMILY_VALUES, length, frames);
    double *values = reader->member_values = calloc(length, sizeof *values);
    if (!values)
        return fail_memory();
    TRY(read_numbers(reader, FAMILY_VALUES, (int)length, values));
    for (size_t m = 0; m < length; m++)
        if (!isfinite(values[m]) || (m > 0 && values[m] <= values[m - 1]))
            return fail(STARCELL_ERR_FORMAT, "%s: value %zu of the attribute %s is %g; they must be finite and rise",
                        reader->name, m + 1, FAMILY_VALUES, values[m]);
    reader->family.values = values;
    reader->family.count = (int)length;
    return STARCELL_OK;
}

/* Unlike a run, a family is of no use without all of its frames. */
static int open_family(struct result_reader *reader, size_t frames, const struct cdf_extent *extent)
{
    TRY(read_family_key(reader));
    TRY(read_family_values(reader, frames));
    if (!extent->complete || last_value(reader, reader->density, frames - 1) == NC_FILL_DOUBLE)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated: it lacks some of its %zu members", reader->name, frames);
    for (reader->frame = 0; reader->frame < frames; reader->frame++) {
        TRY(find_level_set(reader));
        if (reader->level_set < 0 || last_value(reader, reader->level_set, reader->frame) == NC_FILL_DOUBLE)
            return fail(STARCELL_ERR_FORMAT, "%s is a family, but its member %zu has no level_set", reader->name,
                        reader->frame + 1);
    }
    return STARCELL_OK;
}

static int open_result(struct result_reader *reader, const struct input *input, enum input_format format)
{
    struct cdf_extent extent = {.complete = true}; /* HDF5 checks its own length */
    if (format == FORMAT_CDF)
        TRY(cdf_measure(input, &extent));
    /* netCDF-C takes some relative names for URLs, but no canonical absolute one. */
    char local[PATH_MAX];
    if (!realpath(input->name, local))
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", input->name, strerror(errno));
    int file = -1;
    TRY(check(reader, LOCKED(nc_open(local, NC_NOWRITE, &file))));
    reader->file = file;
    size_t frames = 0;
    TRY(check_version(reader));
    TRY(read_shape(reader, &frames));
    TRY(read_cell(reader));
    if (has_attribute(reader, FAMILY_KEY) || has_attribute(reader, FAMILY_VALUES))
        return open_family(reader, frames, &extent);
    TRY(choose_frame(reader, frames, &extent, input->size));
    return find_level_set(reader);
}

int result_reader_open(struct result_reader **reader, const struct input *input, enum input_format format,
                       struct grid *grid)
{
    *reader = NULL;
    struct result_reader *opened = calloc(1, sizeof *opened);
    if (!opened)
        return fail_memory();
    opened->file = -1;
    opened->value = NAN;
    memcpy(opened->name, input->name, sizeof opened->name);
    const int status = open_result(opened, input, format);
    if (status != STARCELL_OK) {
        result_reader_close(opened);
        return status;
    }
    *grid = opened->grid;
    *reader = opened;
    return STARCELL_OK;
}

const struct family *result_reader_family(const struct result_reader *reader)
{
    return reader->family.count > 0 ? &reader->family : NULL;
}

void result_reader_choose(struct result_reader *reader, double value)
{
    reader->value = family_clamp(&reader->family, value);
}

static int read_planes(const struct result_reader *reader, int variable, size_t frame, double *values, int first,
                       int count)
{
    TRY(input_check_planes(reader->name, &reader->grid, first, count));
    const size_t start[] = {frame, (size_t)first, 0, 0};
    const size_t counts[] = {1, (size_t)count, (size_t)reader->grid.n[1], (size_t)reader->grid.n[2]};
    const int skipped = 1 - reader->frame_axes;
    return check(reader, LOCKED(nc_get_vara_double(reader->file, variable, start + skipped, counts + skipped, values)));
}

static int read_level_set(const struct result_reader *reader, size_t frame, double *values, int first, int count)
{
    TRY(read_planes(reader, reader->level_set, frame, values, first, count));
    for (size_t i = 0; i < (size_t)count * grid_plane_points(&reader->grid); i++)
        if (!isfinite(values[i]))
            return fail(STARCELL_ERR_FORMAT, "%s: level_set holds %g in plane %zu along x; it must be finite",
                        reader->name, values[i], (size_t)first + i / grid_plane_points(&reader->grid));
    return STARCELL_OK;
}

static int read_blend(const struct result_reader *reader, double *values, int first, int count)
{
    if (isnan(reader->value))
        return fail(STARCELL_ERR_ARGUMENT, "%s is a family, and none of its cells was chosen", reader->name);
    const struct family_place place = family_locate(&reader->family, reader->value);
    const size_t points = grid_plane_points(&reader->grid);
    TRY(read_level_set(reader, (size_t)place.lower, values, first, count));
    if (place.upper == place.lower)
        return STARCELL_OK;
    double *upper = calloc(points, sizeof *upper);
    int status = upper ? STARCELL_OK : fail_memory();
    for (int i = 0; i < count && status == STARCELL_OK; i++, values += points) {
        status = read_level_set(reader, (size_t)place.upper, upper, first + i, 1);
        for (size_t p = 0; p < points; p++)
            values[p] = family_blend(values[p], upper[p], place.share);
    }
    free(upper);
    return status;
}

int result_reader_read(const struct result_reader *reader, double *values, int first, int count)
{
    if (!result_reader_family(reader))
        return read_planes(reader, reader->density, reader->frame, values, first, count);
    TRY(read_blend(reader, values, first, count));
    for (size_t v = 0; v < (size_t)count * grid_plane_points(&reader->grid); v++)
        values[v] = values[v] > 0;
    return STARCELL_OK;
}

bool result_reader_has_level_set(const struct result_reader *reader)
{
    return reader->level_set >= 0;
}

int result_reader_read_level_set(const struct result_reader *reader, double *values, int first, int count)
{
    return result_reader_family(reader) ? read_blend(reader, values, first, count)
                                        : read_level_set(reader, reader->frame, values, first, count);
}

int result_reader_settings(const struct result_reader *reader, struct settings *settings)
{
    struct settings recorded = *settings;
    char *control = read_text(reader, "control");
    char *command_line = read_text(reader, "command_line");
    int stress = 0;
    int status = STARCELL_OK;
    if (control)
        status = recorded_from_control(&recorded, control);
    else if (command_line && command_line_has_flags(command_line))
        status =
            recorded_from_command_line(&recorded, command_line, &reader->grid,
                                       LOCKED(nc_inq_varid(reader->file, "homogenized_stress", &stress)) != NC_NOERR);
    else
        notice("%s records no material or element; using the settings given, or else the defaults", reader->name);
    const char *source = control ? "control" : "command_line";
    free(control);
    free(command_line);
    if (status != STARCELL_OK)
        return fail(STARCELL_ERR_FORMAT, "%s, attribute %s: %s", reader->name, source, error_message());
    if (!isnan(reader->value) && recorded_set_number(&recorded, reader->family.key, reader->value) != STARCELL_OK)
        return fail(STARCELL_ERR_FORMAT, "%s, attribute %s: %s", reader->name, FAMILY_VALUES, error_message());
    settings_set_grid(&recorded, &reader->grid);
    *settings = recorded;
    return STARCELL_OK;
}

/* No one run made a family's cell, so the file's history and widths are not its own. */
static int record_of_blend(const struct result_reader *reader, struct run_record *record)
{
    record->stages_left = -1;
    record->converged = true;
    return record->control ? recorded_control_at(&record->control, reader->family.key, reader->value) : STARCELL_OK;
}

int result_reader_record(const struct result_reader *reader, struct run_record *record)
{
    static const char history[] = "lbfgs_objective_history";
    *record = (struct run_record){.control = read_text(reader, "control")};
    if (result_reader_family(reader))
        return record_of_blend(reader, record);
    double stages_left = -1, converged = 0;
    TRY(read_numbers(reader, "starcell_stages_left", 1, &stages_left));
    TRY(read_numbers(reader, "converged", 1, &converged));
    TRY(read_numbers(reader, "starcell_unmasked_widths", 2, record->widths));
    record->stages_left = stages_left >= 0 && stages_left <= INT_MAX ? (int)stages_left : -1;
    record->converged = converged == 1;
    size_t length = 0;
    if (LOCKED(nc_inq_attlen(reader->file, NC_GLOBAL, history, &length)) != NC_NOERR || length == 0)
        return STARCELL_OK;
    record->objectives = calloc(length, sizeof *record->objectives);
    if (!record->objectives)
        return fail_memory();
    TRY(read_numbers(reader, history, (int)length, record->objectives));
    while (record->step_count < length && !isnan(record->objectives[record->step_count]))
        record->step_count++;
    return STARCELL_OK;
}

void result_reader_close(struct result_reader *reader)
{
    if (reader && reader->file >= 0)
        (void)LOCKED(nc_close(reader->file));
    if (reader)
        free(reader->member_values);
    free(reader);
}
