/* Written controls: whole settings, and the defaults with their schema. */
#include "settings/control.h"

#include "base/output.h"
#include "base/path.h"
#include "settings/key_json.h"
#include "settings/unknown_key.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char schema_name[] = "starcell.schema.json";

/* The members of a section, which is made if `members` lacks it. */
typedef json_t *section_opener(json_t *members, const char *name);

static json_t *open_control_section(json_t *members, const char *name)
{
    if (!json_object_get(members, name))
        (void)json_object_set_new(members, name, json_object());
    return json_object_get(members, name);
}

static json_t *section_schema(void)
{
    return json_pack("{s:s,s:b,s:{}}", "type", "object", "additionalProperties", false, "properties");
}

static json_t *open_schema_section(json_t *members, const char *name)
{
    if (!json_object_get(members, name))
        (void)json_object_set_new(members, name, section_schema());
    return json_object_get(json_object_get(members, name), "properties");
}

/* Takes over `value`. Jansson passes a NULL on, so one check finds any lack of memory. */
static bool insert(json_t *members, const char *path, section_opener *open_section, json_t *value)
{
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(path, '.')) {
        char name[NAME_MAX];
        (void)snprintf(name, sizeof name, "%.*s", (int)(dot - path), path);
        members = open_section(members, name);
        path = dot + 1;
    }
    return json_object_set_new(members, path, value) == 0;
}

/* Takes over `value`. */
static int format_json(json_t *value, bool complete, const char *ending, char **bytes)
{
    struct text text = {.failed = !complete};
    text_add_json(&text, value);
    text_add(&text, "%s", ending);
    json_decref(value);
    return text_finish(&text, bytes);
}

/* Adds the keys to `root`, which it takes over. Keys with one of the traits `optional` are left out at their default.
 */
static int format_control(json_t *root, const struct settings *settings, unsigned optional, char **text)
{
    bool complete = true;
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (!(key->traits & optional) || !key_at_default(key, settings))
            complete = insert(root, key->path, open_control_section, key_to_json(key, settings)) && complete;
    return format_json(root, complete, "\n", text);
}

int control_format(const struct settings *settings, char **text)
{
    return format_control(json_object(), settings, TRAIT_OWN_KEY, text);
}

int control_format_portable(const struct settings *settings, char **text)
{
    return format_control(json_object(), settings, TRAIT_OWN_KEY | TRAIT_OWN_DEFAULT, text);
}

int control_get(const struct settings *settings, const char *key, char **text)
{
    TRY(check_key_path(key));
    if (is_section(key))
        return fail(STARCELL_ERR_ARGUMENT, "%s is a section; name one of its keys", key);
    return format_json(key_to_json(key_find(key), settings), true, "", text);
}

static json_t *number_schema(const char *type, struct range range)
{
    return json_pack("{s:s,s:o*,s:o*}", "type", type, range.low_open ? "exclusiveMinimum" : "minimum",
                     isinf(range.low) ? NULL : json_real(range.low), range.high_open ? "exclusiveMaximum" : "maximum",
                     isinf(range.high) ? NULL : json_real(range.high));
}

static json_t *list_schema(json_t *item, int fewest, int most)
{
    return json_pack("{s:s,s:o,s:i,s:i}", "type", "array", "items", item, "minItems", fewest, "maxItems", most);
}

static json_t *tensor_schema(void)
{
    return list_schema(list_schema(json_pack("{s:s}", "type", "number"), 2, 3), 2, 3);
}

static json_t *load_case_schema(void)
{
    return json_pack("{s:s,s:b,s:[ss],s:{s:o,s:o,s:o}}", "type", "object", "additionalProperties", false, "required",
                     "strain", "stress", "properties", "strain", tensor_schema(), "stress", tensor_schema(), "weight",
                     number_schema("number", (struct range){0, INFINITY, false, true}));
}

static json_t *phase_schema(void)
{
    json_t *members = json_object(), *required = json_array();
    for (const struct phase_member *member = phase_members; member->name; member++) {
        json_t *schema = number_schema("number", member->range);
        if (member->is_required)
            (void)json_array_append_new(required, json_string(member->name));
        else
            (void)json_object_set_new(schema, "type", json_pack("[ss]", "number", "null"));
        (void)json_object_set_new(members, member->name, schema);
    }
    return json_pack("{s:s,s:b,s:o,s:o}", "type", "object", "additionalProperties", false, "required", required,
                     "properties", members);
}

static json_t *choice_schema(const struct key *key)
{
    json_t *choices = json_array();
    for (int c = 0; key->choices[c]; c++)
        (void)json_array_append_new(choices, json_string(key->choices[c]));
    if (key->traits & TRAIT_NULLABLE)
        (void)json_array_append_new(choices, json_null());
    return json_pack("{s:s,s:o}", "type", "string", "enum", choices);
}

static json_t *type_schema(const struct key *key)
{
    switch (key->type) {
    case KEY_NUMBER:
        return number_schema("number", key->range);
    case KEY_INTERVAL:
        return json_pack(
            "{s:[ooo]}", "anyOf", number_schema("number", key->range),
            list_schema(number_schema("number", (struct range){key->range.low, key->range.high, false, false}), 2, 2),
            json_pack("{s:s}", "type", "null"));
    case KEY_INTEGER:
    case KEY_LIMIT:
    case KEY_SEED:
        return number_schema("integer", key->range);
    case KEY_FLAG:
        return json_pack("{s:s}", "type", "boolean");
    case KEY_CHOICE:
        return choice_schema(key);
    case KEY_TEXT:
    case KEY_DEVICE:
        return json_pack("{s:s,s:i}", "type", "string", "minLength", 1);
    case KEY_POINTS:
        return list_schema(number_schema("integer", key->range), 2, 3);
    case KEY_LENGTHS:
        return list_schema(number_schema("number", key->range), 2, 3);
    case KEY_LOAD_CASES:
        return list_schema(load_case_schema(), 1, MAX_LOAD_CASES);
    case KEY_STRESSES:
        return json_pack("{s:[ooo]}", "anyOf", tensor_schema(), list_schema(tensor_schema(), 1, MAX_STRESSES),
                         json_pack("{s:s}", "type", "null"));
    case KEY_PHASES:
        return list_schema(phase_schema(), 1, MAX_PHASES);
    case KEY_STIFFNESS:
        return list_schema(list_schema(json_pack("{s:[ss]}", "type", "number", "null"), 3, MAX_STRAINS), 3,
                           MAX_STRAINS);
    case KEY_CONDUCTIVITY:
        return json_pack("{s:[ooo]}", "anyOf", number_schema("number", key->range), tensor_schema(),
                         json_pack("{s:s}", "type", "null"));
    }
    return NULL;
}

static json_t *key_schema(const struct key *key, const struct settings *defaults)
{
    json_t *schema = type_schema(key);
    if ((key->traits & TRAIT_NULLABLE) && json_object_get(schema, "type"))
        (void)json_object_set_new(schema, "type", json_pack("[Os]", json_object_get(schema, "type"), "null"));
    (void)json_object_set_new(schema, "default", key_to_json(key, defaults));
    (void)json_object_set_new(schema, "description", json_string(key->help));
    return schema;
}

static int format_schema(const struct settings *defaults, char **text)
{
    json_t *root =
        json_pack("{s:s,s:s}", "$schema", "https://json-schema.org/draft/2020-12/schema", "title", "starcell control");
    bool complete = json_object_update_new(root, section_schema()) == 0;
    json_t *members = json_object_get(root, "properties");
    complete = insert(members, "$schema", open_schema_section, json_pack("{s:s}", "type", "string")) && complete;
    for (const struct key *key = keys; key < keys + key_count; key++)
        complete = insert(members, key->path, open_schema_section, key_schema(key, defaults)) && complete;
    return format_json(root, complete, "\n", text);
}

/* Frees `text`. */
static int write_text(const char *path, char *text)
{
    const int status = output_write_text(path, text);
    free(text);
    return status;
}

int control_write_defaults(const char *path)
{
    char schema_path[PATH_MAX + sizeof schema_name];
    (void)snprintf(schema_path, sizeof schema_path, "%.*s%s", (int)(path_base_name(path) - path), path, schema_name);
    if (path_has_extension(path, ".toml"))
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s: the defaults are written as JSON, since TOML has no null; name a .json file", path);
    if (path_same_file(path, schema_path))
        return fail(STARCELL_ERR_ARGUMENT, "cannot write the defaults to %s: their schema takes that name", path);
    TRY(path_check_writable(path));
    TRY(path_check_writable(schema_path));

    struct settings defaults;
    settings_defaults(&defaults);
    char *text = NULL;
    TRY(format_schema(&defaults, &text));
    TRY(write_text(schema_path, text));
    TRY(format_control(json_pack("{s:s}", "$schema", schema_name), &defaults, 0, &text));
    return write_text(path, text);
}
