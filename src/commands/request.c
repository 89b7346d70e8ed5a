#include "commands/request.h"

#include "commands/checks.h"
#include "runtime/machine/ranks.h"
#include "settings/control.h"
#include "settings/keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct assignment {
    struct assignment *next;
    const char *value; /* follows the key */
    char key[];
};

static const char *const option_names[OPTION_COUNT] = {
    [OPTION_TRACE] = "trace",
    [OPTION_COMMAND_LINE] = "command-line",
    [OPTION_GRADIENT] = "gradient",
    [OPTION_DIRECTION] = "direction",
    [OPTION_HESSIAN_PRODUCT] = "hessian-product",
    [OPTION_PARTS] = "parts",
    [OPTION_RUNS] = "runs",
    [OPTION_WRITE_CELL] = "write-cell",
    [OPTION_THRESHOLD] = "threshold",
    [OPTION_INVERT] = "invert",
    [OPTION_MIRROR] = "mirror",
    [OPTION_VOXEL_SIZE] = "voxel-size",
    [OPTION_REPEAT] = "repeat",
    [OPTION_CELL_SIZE] = "cell-size",
    [OPTION_THICKNESS] = "thickness",
    [OPTION_FIELDS] = "fields",
};

static int read_control(starcell_settings *settings, const char *control)
{
    settings_defaults(&settings->values);
    if (!control)
        return STARCELL_OK;
    settings->control = strdup(control);
    return settings->control ? control_read_file(&settings->values, control) : fail_memory();
}

/* Restart controls and --write-defaults spell the default out. That is no wish for so few steps, as --set would be. */
static void release_default_limit(struct settings *settings)
{
    const struct key *limit = key_find("optimizer.max_iterations");
    if (key_at_default(limit, settings))
        key_set_default(limit, settings);
}

int starcell_settings_create(starcell_settings **settings, const char *control)
{
    NOT_NULL(settings);
    *settings = NULL;
    TRY(ranks_start());
    starcell_settings *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory();
    const int status = ranks_agree(ranks_world(), read_control(created, control));
    if (status == STARCELL_OK) {
        release_default_limit(&created->values);
        *settings = created;
    } else {
        starcell_settings_destroy(created);
    }
    return status;
}

void starcell_settings_destroy(starcell_settings *settings)
{
    if (!settings)
        return;
    while (settings->assignments) {
        struct assignment *first = settings->assignments;
        settings->assignments = first->next;
        free(first);
    }
    for (int option = 0; option < OPTION_COUNT; option++)
        free(settings->options[option]);
    free(settings->control);
    free(settings);
}

int starcell_settings_set(starcell_settings *settings, const char *key, const char *value)
{
    NOT_NULL(settings);
    NOT_NULL(key);
    NOT_NULL(value);
    const size_t key_size = strlen(key) + 1;
    const size_t value_size = strlen(value) + 1;
    struct assignment *added = malloc(sizeof *added + key_size + value_size);
    if (!added)
        return fail_memory();
    const int status = control_set(&settings->values, key, value);
    if (status != STARCELL_OK) {
        free(added);
        return status;
    }
    added->next = NULL;
    memcpy(added->key, key, key_size);
    added->value = memcpy(added->key + key_size, value, value_size);

    struct assignment **end = &settings->assignments;
    while (*end)
        end = &(*end)->next;
    *end = added;
    return STARCELL_OK;
}

int request_apply(const starcell_settings *request, struct settings *settings)
{
    if (request->control)
        TRY(control_read_file(settings, request->control));
    for (const struct assignment *each = request->assignments; each; each = each->next)
        TRY(control_set(settings, each->key, each->value));
    return STARCELL_OK;
}

static int find_option(const char *name, int *option)
{
    for (*option = 0; *option < OPTION_COUNT; ++*option)
        if (strcmp(name, option_names[*option]) == 0)
            return STARCELL_OK;
    return fail(STARCELL_ERR_ARGUMENT, "there is no option --%s; `starcell --help` lists them", name);
}

int starcell_settings_set_option(starcell_settings *settings, const char *name, const char *value)
{
    NOT_NULL(settings);
    NOT_NULL(name);
    int option = 0;
    TRY(find_option(name, &option));
    const bool is_switch = option == OPTION_INVERT || option == OPTION_MIRROR;
    if (value && is_switch != !*value)
        return fail(STARCELL_ERR_ARGUMENT, "--%s %s value", name, is_switch ? "takes no" : "needs a");
    char *copy = value ? strdup(value) : NULL;
    if (value && !copy)
        return fail_memory();
    free(settings->options[option]);
    settings->options[option] = copy;
    return STARCELL_OK;
}

int request_check_options(const starcell_settings *request, const char *command, unsigned allowed)
{
    for (int option = 0; option < OPTION_COUNT; option++)
        if (request->options[option] && !(allowed & OPTION_BIT(option)))
            return fail(STARCELL_ERR_ARGUMENT, "%s does not take --%s; `starcell --help` lists its options", command,
                        option_names[option]);
    return STARCELL_OK;
}

const char *request_option_name(enum option option)
{
    return option_names[option];
}

/* Returns how many there are, or 0 if the text holds anything else or more than `room`. */
static int parse_numbers(const char *text, enum number_kind kind, int room, double *values)
{
    for (int found = 0; found < room; found++) {
        char *end = NULL;
        const double value = values[found] = strtod(text, &end);
        if (end == text || !isfinite(value) || (kind != NUMBERS_FINITE && !(value > 1e-30 && value < 1e30)) ||
            (kind == NUMBERS_COUNTS && value != floor(value)))
            return 0;
        if (*end != ',')
            return *end ? 0 : found + 1;
        text = end + 1;
    }
    return 0;
}

int request_numbers(const starcell_settings *request, enum option option, enum number_kind kind, int count,
                    double *values)
{
    static const char *const kinds[] = {
        [NUMBERS_FINITE] = "a number", [NUMBERS_POSITIVE] = "a number > 0", [NUMBERS_COUNTS] = "a whole number > 0"};
    const char *text = request->options[option];
    if (!text)
        return STARCELL_OK;
    double numbers[3] = {0};
    int found = parse_numbers(text, kind, 3, numbers);
    if (kind == NUMBERS_COUNTS && count == 2 && found == 3 && numbers[2] == 1) /* one layer of a 2D cell */
        found = 2;
    if (found != 1 && found != count)
        return fail(STARCELL_ERR_ARGUMENT, "--%s is \"%s\"; it must be %s%s", option_names[option], text, kinds[kind],
                    count == 1 ? ""
                               : (count == 2 ? ", or 2 of them with commas for this 2D cell"
                                             : ", or 3 of them with commas for this 3D cell"));
    for (int i = 0; i < count; i++)
        values[i] = numbers[found == 1 ? 0 : i];
    return STARCELL_OK;
}

int starcell_write_defaults(const char *path)
{
    NOT_NULL(path);
    TRY(ranks_start());
    return ranks_agree(ranks_world(), ranks_self(ranks_world()) == 0 ? control_write_defaults(path) : STARCELL_OK);
}

const char *starcell_settings_help(void)
{
    static char *text;
    if (!text && control_help(&text) != STARCELL_OK)
        text = NULL;
    return text;
}
