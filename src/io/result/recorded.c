#include "io/result/recorded.h"

#include "base/c_locale.h"
#include "base/text.h"
#include "settings/control.h"
#include "settings/control_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_t *member(const json_t *root, const char *section, const char *name)
{
    return json_object_get(json_object_get(root, section), name);
}

/* Results from before inner_solver.coarse_levels spell out the default of their time, which stands for automatic. */
static json_t *recorded_tolerance(const json_t *root)
{
    json_t *tolerance = member(root, "inner_solver", "tolerance");
    const bool was_default = !member(root, "inner_solver", "coarse_levels") && json_number_value(tolerance) == 1e-4;
    return was_default ? json_null() : tolerance;
}

int recorded_from_control(struct settings *settings, const char *control)
{
    json_t *root = NULL;
    TRY(read_json_text(control, strlen(control), "it", &root));
    /* O* leaves out what the record lacks. */
    json_t *problem =
        json_pack("{s:O*,s:O*,s:O*,s:O*,s:O*,s:{s:O*,s:O*},s:{s:O*},s:{s:O*,s:O*,s:O*}}", "discretization",
                  json_object_get(root, "discretization"), "material", json_object_get(root, "material"), "target",
                  json_object_get(root, "target"), "strength", json_object_get(root, "strength"), "regularization",
                  json_object_get(root, "regularization"), "inner_solver", "tolerance", recorded_tolerance(root),
                  "max_iterations", member(root, "inner_solver", "max_iterations"), "compute", "precision",
                  member(root, "compute", "precision"), "constraints", "volume_fraction",
                  member(root, "constraints", "volume_fraction"), "isotropic", member(root, "constraints", "isotropic"),
                  "poisson_ratio", member(root, "constraints", "poisson_ratio"));
    int status = json_is_object(root) ? STARCELL_OK : fail(STARCELL_ERR_FORMAT, "it is not a JSON object");
    if (!problem)
        status = fail_memory();
    const char *section = NULL;
    const json_t *members = NULL;
    json_object_foreach(problem, section, members)
    {
        char *text = IN_CALLERS_LOCALE(json_dumps(members, JSON_ENCODE_ANY));
        if (status == STARCELL_OK)
            status = text ? control_set_recorded(settings, section, text) : fail_memory();
        free(text);
    }
    json_decref(problem);
    json_decref(root);
    return status;
}

int recorded_set_number(struct settings *settings, const char *key, double value)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.17g", value);
    return control_set_recorded(settings, key, text);
}

int recorded_control_at(char **control, const char *key, double value)
{
    struct settings settings;
    settings_defaults(&settings);
    TRY(control_read_text(&settings, *control, "the family's control"));
    TRY(recorded_set_number(&settings, key, value));
    free(*control);
    *control = NULL;
    return control_format(&settings, control);
}

static double width_of(const json_t *root, const char *name)
{
    const json_t *value = member(root, "constraints", name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

int recorded_limits(const char *control, struct recorded_limits *limits)
{
    json_t *root = NULL;
    TRY(read_json_text(control, strlen(control), "the result's control", &root));
    *limits = (struct recorded_limits){.minimum_feature = width_of(root, "minimum_feature"),
                                       .minimum_gap = width_of(root, "minimum_gap"),
                                       .open_pores = json_is_true(member(root, "constraints", "open_pores")),
                                       .has_masks = json_string_length(member(root, "constraints", "solid")) > 0 ||
                                                    json_string_length(member(root, "constraints", "void")) > 0};
    json_decref(root);
    return STARCELL_OK;
}

/* Splits as a POSIX shell would, without expansion. Each word ends with a NUL; returns the end of the last. */
static char *split_words(char *line)
{
    char *out = line;
    char quote = '\0';
    bool in_word = false;
    for (const char *in = line; *in; in++) {
        const bool separates = !quote && strchr(" \t\n", *in);
        if (separates && in_word)
            *out++ = '\0';
        in_word = !separates;
        if (separates)
            continue;
        if (*in == '\\' && quote != '\'' && in[1])
            *out++ = *++in;
        else if (*in == quote)
            quote = '\0';
        else if (!quote && (*in == '\'' || *in == '"'))
            quote = *in;
        else
            *out++ = *in;
    }
    *out = '\0';
    return out;
}

struct flag {
    const char *name, *key;
};

/* E and nu follow K and G because they replace them. */
static const struct flag flags[] = {
    {"--element", "discretization.element"},     {"--density", "discretization.density"},
    {"--solid-E", "material.young_modulus"},     {"--solid-nu", "material.poisson_ratio"},
    {"--penalty", "material.simp_exponent"},     {"--void-ratio", "material.void_ratio"},
    {"--target-K", "target.bulk_modulus"},       {"--target-G", "target.shear_modulus"},
    {"--target-E", "target.young_modulus"},      {"--target-nu", "target.poisson_ratio"},
    {"--eta", "regularization.interface_width"}, {"--reg-weight", "regularization.weight"},
    {"--cg-tol", "inner_solver.tolerance"},      {"--cg-maxiter", "inner_solver.max_iterations"},
    {"--precision", "compute.precision"},
};

/* The last value of a flag, or NULL. Python's argparse takes --flag=VALUE too, and any unambiguous start of a name. */
static const char *flag_value(const char *words, const char *end, const char *name)
{
    const char *value = NULL;
    for (const char *word = words; word < end; word += strlen(word) + 1) {
        const size_t length = strcspn(word, "=");
        if (length > strlen("--") && strncmp(word, name, length) == 0 && word + length < end)
            value = word + length + 1;
    }
    return value;
}

bool command_line_has_flags(const char *command_line)
{
    return (strstr(command_line, " -n") || strstr(command_line, " --n")) && !strstr(command_line, "large_3d");
}

static int apply_flags(struct settings *settings, char *line, bool before_1_1)
{
    const char *end = split_words(line);
    const bool conduction = strstr(line, "conduction") != NULL; /* in the program's name */
    settings->discretization.element = conduction ? ELEMENT_P1 : ELEMENT_Q1;
    TRY(control_set_recorded(settings, "discretization.density", "nodal"));
    if (conduction || before_1_1)
        TRY(control_set_recorded(settings, "material.void_ratio", conduction ? "1e-8" : "0"));
    for (size_t f = 0; f < sizeof flags / sizeof flags[0]; f++) {
        const char *value = flag_value(line, end, flags[f].name);
        if (value)
            TRY(control_set_recorded(settings, flags[f].key, value));
    }
    /* That driver's material takes one design value per voxel, whatever the flag says. */
    return conduction ? control_set_recorded(settings, "discretization.density", "element") : STARCELL_OK;
}

int recorded_from_command_line(struct settings *settings, const char *command_line, const struct grid *grid,
                               bool before_1_1)
{
    char *line = strdup(command_line);
    if (!line)
        return fail_memory();
    if (before_1_1)
        settings->regularization.weight = 1;
    const int status = apply_flags(settings, line, before_1_1);
    free(line);
    if (before_1_1)
        settings->regularization.weight *= pow(grid_volume(grid), (grid->dim - 1.0) / grid->dim) / 3;
    return status;
}
