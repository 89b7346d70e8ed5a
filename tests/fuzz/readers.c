/* A libFuzzer target for everything that reads a user's file. .ci/fuzz builds and runs it. */
#include "base/error.h"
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
        check_settings(recorded_from_command_line(&settings, line, &(struct grid){2, {8, 8, 1}, {1, 1, 1}}, size % 2));
    char *equals = strchr(line, '=');
    if (equals) {
        *equals = '\0';
        check_settings(control_set(&settings, line, equals + 1));
    }
    free(line);
}

static void read_as_design(const char *path)
{
    static double values[MOST_VALUES];
    struct design_file *file = NULL;
    if (design_open(&file, path, VALUES_DENSITY) != STARCELL_OK)
        return;
    check_settings(design_recorded_settings(file, &settings));
    if (grid_points(design_grid(file)) <= MOST_VALUES)
        (void)design_read(file, values, 0, design_grid(file)->n[0]);
    design_close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    settings_defaults(&settings);
    const enum input_format format = input_format(bytes, size);
    if (format == FORMAT_UNKNOWN)
        read_as_text(bytes, size);
    else if (format == FORMAT_NPY || format == FORMAT_CDF || format == FORMAT_XML) /* libraries parse the rest */
        read_as_design(as_file("input", bytes, size));
    return 0;
}
