/* A libFuzzer target for everything that reads a user's file. .ci/fuzz builds and runs it. */
#include "base/error.h"
#include "geometry/shell_distance.h"
#include "io/result/cdf_extent.h"
#include "io/result/recorded.h"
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
    if (design_open_cell(&file, path, VALUES_DENSITY, &small) != STARCELL_OK)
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

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    settings_defaults(&settings);
    const enum input_format format = input_format(bytes, size);
    if (format == FORMAT_UNKNOWN)
        read_as_text(bytes, size);
    /* Libraries parse the rest. An unknown format is taken for an STL. */
    if (format == FORMAT_NPY || format == FORMAT_CDF || format == FORMAT_XML || format == FORMAT_UNKNOWN)
        read_as_design(as_file("input.stl", bytes, size), size % 4 ? 3 : 2);
    return 0;
}
