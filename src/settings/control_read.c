#include "settings/control.h"

#include "base/c_locale.h"
#include "settings/control_text.h"
#include "settings/key_json.h"
#include "settings/unknown_key.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 256 };

/* One file or assignment, on its way into a copy of the settings. */
struct layer {
    struct settings settings;
    enum key_origin origin;
    const struct key *target_key; /* the first that chose a kind of target */
    enum target_kind target_kind;
};

static int apply_key(struct layer *layer, const struct key *key, const json_t *value)
{
    TRY(key_from_json(key, value, layer->origin, &layer->settings));
    enum target_kind kind = TARGET_BULK_SHEAR;
    if (json_is_null(value) || !key_target_kind(key, &kind))
        return STARCELL_OK;
    if (layer->target_key && kind != layer->target_kind)
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s and %s are two kinds of target. Give one of: bulk_modulus and shear_modulus, young_modulus "
                    "and poisson_ratio, stiffness, constants, load_cases, maximize. Remove the others or set them to "
                    "null",
                    layer->target_key->path, key->path);
    if (!layer->target_key)
        layer->target_key = key;
    layer->target_kind = kind;
    return STARCELL_OK;
}

static int apply_section(struct layer *layer, const char *section, json_t *object);

static int apply_path(struct layer *layer, const char *path, json_t *value)
{
    TRY(check_key_path(path));
    if (json_is_null(value) && strcmp(path, "target.constants") == 0) {
        section_set_default(path, &layer->settings);
        return STARCELL_OK;
    }
    const struct key *key = key_find(path);
    return key ? apply_key(layer, key, value) : apply_section(layer, path, value);
}

static int apply_section(struct layer *layer, const char *section, json_t *object)
{
    if (!json_is_object(object))
        return fail_value(section[0] ? section : "the control", object, "an object of keys, in braces");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value)
    {
        char path[PATH_SIZE];
        (void)snprintf(path, sizeof path, "%s%s%s", section, section[0] ? "." : "", name);
        if (strchr(name, '.'))
            return fail(STARCELL_ERR_ARGUMENT,
                        "unknown key \"%s\"; in a file sections nest, as in {\"grid\": {\"nb_grid_pts\": [64, 64]}}",
                        name);
        if (strcmp(path, "$schema") != 0)
            TRY(apply_path(layer, path, value));
    }
    return STARCELL_OK;
}

static enum target_kind chosen_kind(const struct layer *layer)
{
    const struct settings *settings = &layer->settings;
    const enum target_kind kind = layer->target_key ? layer->target_kind : settings_target_kind(settings);
    const bool moduli_given =
        settings_given(settings, "target.bulk_modulus") || settings_given(settings, "target.shear_modulus");
    if (kind == TARGET_NONE || (kind == TARGET_BULK_SHEAR && !moduli_given))
        return settings->target.conductivity.size > 0 ? TARGET_NONE : TARGET_BULK_SHEAR;
    return kind;
}

/* Leaves one kind of target. A lone K or G, or no target at all, takes the defaults. */
static void settle_target(struct layer *layer)
{
    const enum target_kind chosen = chosen_kind(layer);
    for (int k = 0; k < key_count; k++) {
        enum target_kind kind = chosen;
        if (!key_target_kind(&keys[k], &kind))
            continue;
        if (kind != chosen)
            key_set_null(&keys[k], &layer->settings);
        else if (key_is_null(&keys[k], &layer->settings))
            key_set_default(&keys[k], &layer->settings);
    }
}

/* A NULL path stands for the whole control. */
static int apply(struct settings *settings, const char *path, json_t *value, enum key_origin origin)
{
    struct layer layer = {.settings = *settings, .origin = origin};
    TRY(path ? apply_path(&layer, path, value) : apply_section(&layer, "", value));
    settle_target(&layer);
    *settings = layer.settings;
    return STARCELL_OK;
}

int control_apply(struct settings *settings, json_t *root, const char *name)
{
    const int status = apply(settings, NULL, root, ORIGIN_FILE);
    return status == STARCELL_OK ? status : fail(status, "%s: %s", name, error_message());
}

int control_read_text(struct settings *settings, const char *text, const char *name)
{
    json_t *root = NULL;
    TRY(read_json_text(text, strlen(text), name, &root));
    const int status = control_apply(settings, root, name);
    json_decref(root);
    return status;
}

/* Numbers as typed on a command line, such as .5 or +2., which JSON lacks. NULL if `text` is none. */
static json_t *typed_number(const char *text)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!c_locale)
        return NULL;
    char *end = NULL;
    const double number = strtod_l(text, &end, c_locale);
    freelocale(c_locale);
    return end != text && *end == '\0' && isfinite(number) ? json_real(number) : NULL;
}

int control_parse_value(const char *path, const char *text, json_t **value)
{
    const struct key *key = key_find(path);
    const bool wants_text = key && key->type == KEY_TEXT;
    if (!wants_text && (text[0] == '[' || text[0] == '{')) {
        char origin[PATH_SIZE];
        (void)snprintf(origin, sizeof origin, "the value %.60s of %s", text, path);
        return read_json_text(text, strlen(text), origin, value) == STARCELL_OK ? STARCELL_OK : STARCELL_ERR_ARGUMENT;
    }
    *value = IN_CALLERS_LOCALE(json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL));
    if (wants_text && json_is_number(*value)) { /* a file may be named 1 */
        json_decref(*value);
        *value = NULL;
    }
    if (!*value && !wants_text)
        *value = typed_number(text);
    if (!*value)
        *value = json_string(text);
    return *value ? STARCELL_OK : fail(STARCELL_ERR_ARGUMENT, "the value of %s is not text in UTF-8", path);
}

static int set_value(struct settings *settings, const char *key, const char *value, enum key_origin origin)
{
    TRY(check_key_path(key));
    json_t *parsed = NULL;
    TRY(control_parse_value(key, value, &parsed));
    const int status = apply(settings, key, parsed, origin);
    json_decref(parsed);
    return status;
}

int control_set(struct settings *settings, const char *key, const char *value)
{
    return set_value(settings, key, value, ORIGIN_ASSIGNMENT);
}

int control_set_recorded(struct settings *settings, const char *key, const char *value)
{
    return set_value(settings, key, value, ORIGIN_FILE);
}
