/* A libFuzzer target for everything that reads a user's file. .ci/fuzz builds and runs it. */
#include "base/error.h"
#include "geometry/shell_distance.h"
#include "io/result/cdf_extent.h"
#include "io/result/recorded.h"
#include "io/scan/tiff_description.h"
#include "io/volume/design.h"
#include "settings/resolve.h"
#include "tests/settings/control_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 1 << 12 };

static struct settings settings;

static const char *as_file(const char *name, const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(name, "wbe");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
    return name;
}

/* Settings that were accepted must survive being written and read again, as in a restart. */
static void check_round_trip(void)
{
    char *text = NULL;
    if (control_format(&settings, &text) == STARCELL_OK &&
        control_read_text(&settings, text, "the record") != STARCELL_OK) {
        fprintf(stderr, "%s\n", error_message());
        abort();
    }
    free(text);
}

static void check_settings(int status)
{
    static struct plan plan;
    struct grid grid;
    if (status == STARCELL_OK && settings_grid(&settings, &grid) == STARCELL_OK &&
        settings_check(&settings, &grid) == STARCELL_OK) {
        plan_resolve(&plan, &settings, &grid);
        check_round_trip();
    }
    settings_defaults(&settings);
}

static void read_as_text(const uint8_t *bytes, size_t size)
{
    check_settings(apply_control_file(&settings, as_file("input.json", bytes, size)));
    check_settings(apply_control_file(&settings, as_file("input.toml", bytes, size)));
    char *line = strndup((const char *)bytes, size);
    if (!line)
        abort();
    if (command_line_has_flags(line))
        check_settings(
            recorded_from_command_line(&settings, line, &(struct grid){2, {8, 8, 1}, {1, 1, 1}, false}, size % 2));
    char *equals = strchr(line, '=');
    if (equals) {
        *equals = '\0';
        check_settings(control_set(&settings, line, equals + 1));
    }
    free(line);
}

static void read_as_design(const char *path, int dim)
{
    static double values[MOST_VALUES];
    struct design_file *file = NULL;
    static struct settings small;
    settings_defaults(&small);
    settings_set_grid(&small, &(struct grid){dim, {4, 4, dim == 3 ? 4 : 1}, {1, 1, 1}, false});
    small.grid.domain_lengths.count = 0;
    struct design_reading reading = {.values = VALUES_FINITE, .settings = &small, .scan.most_bytes = 1 << 20};
    if (dim == 2)
        reading.scan.crop = (struct crop){2, {1, 0}, {-1, 2}};
    if (design_open_cell(&file, path, &reading) != STARCELL_OK)
        return;
    check_settings(design_recorded_settings(file, &settings));
    if (grid_points(design_grid(file)) <= MOST_VALUES)
        (void)design_read(file, values, 0, design_grid(file)->n[0]);
    if (design_stl(file))
        (void)shells_level_set(&design_stl(file)->mesh, design_grid(file), values, 0, design_grid(file)->n[0]);
    else if (design_is_part(file) && grid_points(design_grid(file)) <= MOST_VALUES)
        (void)design_read_level_set(file, values, 0, design_grid(file)->n[0]);
    design_close(file);
}

static void read_as_description(const uint8_t *bytes, size_t size)
{
    static struct page_order order;
    struct reader *reader = NULL;
    char *text = strndup((const char *)bytes, size);
    if (!text || reader_create(&reader, sizeof *reader, "input.tif", SCAN_PICTURE) != STARCELL_OK)
        abort();
    order = (struct page_order){0};
    (void)reader_set_shape(reader, 2, (uint64_t[]){12, 10}, NULL);
    (void)tiff_describe(reader, &(struct tiff_tags){text, NULL, 16, size % 5 ? 1 : 3, size % 2, {0.5, 0.5}}, &order);
    reader_close(reader);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    settings_defaults(&settings);
    const enum input_format format = input_format(bytes, size);
    if (format == FORMAT_UNKNOWN)
        read_as_text(bytes, size);
    if (format == FORMAT_UNKNOWN || format == FORMAT_XML)
        read_as_description(bytes, size);
    /* Libraries parse the rest, though not the description in a TIFF. An unknown format is an STL or a MetaImage. */
    if (format == FORMAT_NPY || format == FORMAT_CDF || format == FORMAT_XML || format == FORMAT_VTK ||
        format == FORMAT_UNKNOWN)
        read_as_design(as_file(size % 3 ? "input" : "input.stl", bytes, size), size % 4 ? 3 : 2);
    return 0;
}
