#include "commands/request.h"

#include "base/c_locale.h"
#include "base/text.h"
#include "runtime/machine/ranks.h"
#include "settings/control.h"
#include "settings/control_text.h"
#include "settings/key_json.h"
#include "settings/variations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    [OPTION_POROUS] = "porous",
    [OPTION_THRESHOLD] = "threshold",
    [OPTION_INVERT] = "invert",
    [OPTION_LABEL] = "label",
    [OPTION_ARRAY] = "array",
    [OPTION_CROP] = "crop",
    [OPTION_RAW] = "raw",
    [OPTION_MIRROR] = "mirror",
    [OPTION_VOXEL_SIZE] = "voxel-size",
    [OPTION_REPEAT] = "repeat",
    [OPTION_CELL_SIZE] = "cell-size",
    [OPTION_THICKNESS] = "thickness",
    [OPTION_KEEP_FRAGMENTS] = "keep-fragments",
    [OPTION_FIELDS] = "fields",
    [OPTION_AT] = "at",
    [OPTION_GRADE] = "grade",
    [OPTION_VARY] = "vary",
    [OPTION_INTO] = "into",
    [OPTION_JOBS] = "jobs",
};

/* Takes over `text`, which is rank 0's. */
static int share_text(struct ranks *ranks, char *text, json_t **keys)
{
    size_t size = text ? strlen(text) : 0;
    ranks_broadcast(ranks, &size, sizeof size);
    if (ranks_self(ranks) > 0)
        text = malloc(size + 1);
    int status = ranks_agree(ranks, text ? STARCELL_OK : fail_memory());
    if (status == STARCELL_OK)
        ranks_broadcast(ranks, text, size);
    if (status == STARCELL_OK && ranks_self(ranks) > 0)
        status = read_json_text(text, size, "the control of rank 0", keys);
    free(text);
    return status;
}

/* Each rank reads a file for itself, but only one can read a pipe. */
static int read_keys(struct ranks *ranks, const char *path, json_t **keys)
{
    struct stat file;
    bool is_pipe = path && ranks_count(ranks) > 1 && stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
    ranks_broadcast(ranks, &is_pipe, sizeof is_pipe);
    const bool reads = path && (!is_pipe || ranks_self(ranks) == 0);
    TRY(ranks_agree(ranks, reads ? read_control_file(path, keys) : STARCELL_OK));
    return is_pipe ? share_text(ranks, reads ? IN_CALLERS_LOCALE(json_dumps(*keys, JSON_ENCODE_ANY)) : NULL, keys)
                   : STARCELL_OK;
}

int request_open(struct starcell_settings *request, const char *control)
{
    struct ranks *ranks = ranks_world();
    settings_defaults(&request->values);
    int status = read_keys(ranks, control, &request->control_keys);
    if (status == STARCELL_OK && control) {
        request->control = strdup(control);
        status = request->control ? request_apply(request, &request->values) : fail_memory();
    }
    return ranks_agree(ranks, status);
}

void request_close(struct starcell_settings *request)
{
    while (request->assignments) {
        struct assignment *first = request->assignments;
        request->assignments = first->next;
        free(first);
    }
    for (int option = 0; option < OPTION_COUNT; option++)
        free(request->options[option]);
    free(request->control);
    json_decref(request->control_keys);
    json_decref(request->variations);
}

int request_assign(struct starcell_settings *request, const char *key, const char *value)
{
    const size_t key_size = strlen(key) + 1;
    const size_t value_size = strlen(value) + 1;
    struct assignment *added = malloc(sizeof *added + key_size + value_size);
    if (!added)
        return fail_memory();
    const int status = control_set(&request->values, key, value);
    if (status != STARCELL_OK) {
        free(added);
        return status;
    }
    added->next = NULL;
    memcpy(added->key, key, key_size);
    added->value = memcpy(added->key + key_size, value, value_size);

    struct assignment **end = &request->assignments;
    while (*end)
        end = &(*end)->next;
    *end = added;
    return STARCELL_OK;
}

int request_assign_json(struct starcell_settings *request, const char *key, const json_t *value)
{
    struct text text = {0};
    char *written = NULL;
    text_add_json(&text, value);
    TRY(text_finish(&text, &written));
    const int status = request_assign(request, key, written);
    free(written);
    return status;
}

int request_copy(struct starcell_settings *copy, const starcell_settings *request)
{
    settings_defaults(&copy->values);
    if (request->control) {
        copy->control = strdup(request->control);
        copy->control_keys = json_deep_copy(request->control_keys);
        TRY(copy->control && copy->control_keys ? request_apply(copy, &copy->values) : fail_memory());
    }
    for (const struct assignment *each = request->assignments; each; each = each->next)
        TRY(request_assign(copy, each->key, each->value));
    for (int option = 0; option < OPTION_COUNT; option++)
        if (option != OPTION_VARY)
            TRY(request_set_option(copy, option_names[option], request->options[option]));
    return STARCELL_OK;
}

int request_apply(const starcell_settings *request, struct settings *settings)
{
    if (request->control)
        TRY(control_apply(settings, request->control_keys, request->control));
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

int request_set_option(struct starcell_settings *request, const char *name, const char *value)
{
    int option = 0;
    TRY(find_option(name, &option));
    const bool is_switch = option == OPTION_INVERT || option == OPTION_MIRROR || option == OPTION_KEEP_FRAGMENTS;
    if (value && is_switch != !*value)
        return fail(STARCELL_ERR_ARGUMENT, "--%s %s value", name, is_switch ? "takes no" : "needs a");
    if (option == OPTION_VARY && value)
        TRY(variations_add(&request->variations, value));
    if (option == OPTION_VARY && !value)
        json_object_clear(request->variations);
    char *copy = value ? strdup(value) : NULL;
    if (value && !copy)
        return fail_memory();
    free(request->options[option]);
    request->options[option] = copy;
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

int request_number_list(const starcell_settings *request, enum option option, int room, double *values, int *count)
{
    const char *text = request->options[option];
    *count = text ? parse_numbers(text, NUMBERS_FINITE, room, values) : 0;
    if (text && *count == 0)
        return fail(STARCELL_ERR_ARGUMENT, "--%s is \"%s\"; it must be a number, or up to %d of them with commas",
                    option_names[option], text, room);
    return STARCELL_OK;
}
