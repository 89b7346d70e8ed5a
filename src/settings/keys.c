#include "settings/keys.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct key *key_find(const char *path)
{
    for (int k = 0; k < key_count; k++)
        if (strcmp(keys[k].path, path) == 0)
            return &keys[k];
    return NULL;
}

static bool path_within(const char *path, const char *section)
{
    const size_t length = strlen(section);
    return length == 0 || (strncmp(path, section, length) == 0 && (path[length] == '\0' || path[length] == '.'));
}

bool key_within(const struct key *key, const char *path)
{
    return path_within(key->path, path);
}

bool key_target_kind(const struct key *key, enum target_kind *kind)
{
    static const struct {
        const char *path;
        enum target_kind kind;
    } kinds[] = {{"target.bulk_modulus", TARGET_BULK_SHEAR},     {"target.shear_modulus", TARGET_BULK_SHEAR},
                 {"target.young_modulus", TARGET_YOUNG_POISSON}, {"target.poisson_ratio", TARGET_YOUNG_POISSON},
                 {"target.load_cases", TARGET_LOAD_CASES},       {"target.stiffness", TARGET_STIFFNESS},
                 {"target.constants", TARGET_CONSTANTS},         {"target.maximize", TARGET_MAXIMIZE}};
    for (size_t k = 0; k < sizeof kinds / sizeof kinds[0]; k++) {
        if (key_within(key, kinds[k].path)) {
            *kind = kinds[k].kind;
            return true;
        }
    }
    return false;
}

double key_number(const struct key *key, const struct settings *settings)
{
    const void *value = key_value(key, settings);
    const struct axis_points *points = value;
    const struct interval *interval = value;
    switch (key->type) {
    case KEY_NUMBER:
        return *(const double *)value;
    case KEY_INTERVAL:
        return interval->low < interval->high ? INFINITY : interval->low;
    case KEY_INTEGER:
    case KEY_LIMIT:
    case KEY_CHOICE:
        return *(const int *)value == SETTINGS_AUTOMATIC ? NAN : (double)*(const int *)value;
    case KEY_SEED:
        return (double)*(const int64_t *)value;
    case KEY_FLAG:
        return *(const bool *)value;
    case KEY_POINTS:
        return points->count == 3 && points->at[1] == points->at[0] && points->at[2] == points->at[0]
                   ? (double)points->at[0]
                   : INFINITY;
    case KEY_LENGTHS:
        return ((const struct axis_lengths *)value)->count == 0 ? NAN : INFINITY;
    case KEY_LOAD_CASES:
        return ((const struct load_cases *)value)->count == 0 ? NAN : INFINITY;
    case KEY_STRESSES:
        return ((const struct mean_stresses *)value)->count == 0 ? NAN : INFINITY;
    case KEY_PHASES:
        return ((const struct phases *)value)->count == 0 ? NAN : INFINITY;
    case KEY_STIFFNESS:
    case KEY_CONDUCTIVITY:
        return ((const struct given_matrix *)value)->size == 0 ? NAN : INFINITY;
    case KEY_TEXT:
        return *(const char *)value == '\0' ? NAN : INFINITY;
    default:
        return INFINITY;
    }
}

void key_set_number(const struct key *key, struct settings *settings, double number)
{
    void *member = key_member(key, settings);
    const int whole = isnan(number) ? SETTINGS_AUTOMATIC : (int)number;
    switch (key->type) {
    case KEY_NUMBER:
        *(double *)member = number;
        break;
    case KEY_INTERVAL:
        *(struct interval *)member = interval_at(number);
        break;
    case KEY_SEED:
        *(int64_t *)member = whole;
        break;
    case KEY_FLAG:
        *(bool *)member = whole != 0;
        break;
    case KEY_POINTS:
        *(struct axis_points *)member = (struct axis_points){3, {whole, whole, whole}};
        break;
    case KEY_LENGTHS:
        memset(member, 0, sizeof(struct axis_lengths));
        break;
    case KEY_LOAD_CASES:
        memset(member, 0, sizeof(struct load_cases));
        break;
    case KEY_STRESSES:
        memset(member, 0, sizeof(struct mean_stresses));
        break;
    case KEY_PHASES:
        memset(member, 0, sizeof(struct phases));
        break;
    case KEY_STIFFNESS:
    case KEY_CONDUCTIVITY:
        memset(member, 0, sizeof(struct given_matrix));
        break;
    case KEY_TEXT:
        *(char *)member = '\0';
        break;
    default:
        *(int *)member = whole;
    }
}

void key_set_default(const struct key *key, struct settings *settings)
{
    if (key->text)
        (void)snprintf(key_member(key, settings), SETTINGS_TEXT_SIZE, "%s", key->text);
    else
        key_set_number(key, settings, key->number);
    settings->origin[key - keys] = ORIGIN_NONE;
}

void key_set_null(const struct key *key, struct settings *settings)
{
    key_set_number(key, settings, NAN);
    settings->origin[key - keys] = ORIGIN_NONE;
}

void section_set_default(const char *path, struct settings *settings)
{
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (key_within(key, path))
            key_set_default(key, settings);
}

bool key_is_null(const struct key *key, const struct settings *settings)
{
    return isnan(key_number(key, settings));
}

bool key_at_default(const struct key *key, const struct settings *settings)
{
    if (key->text)
        return strcmp(key_value(key, settings), key->text) == 0;
    return isnan(key->number) ? key_is_null(key, settings) : key_number(key, settings) == key->number;
}

bool range_holds(struct range range, double value)
{
    return (range.low_open ? value > range.low : value >= range.low) &&
           (range.high_open ? value < range.high : value <= range.high);
}

bool parse_device(const char *text, enum device_choice *device, int *gpu_index)
{
    static const struct {
        const char *name;
        enum device_choice device;
    } names[] = {{"auto", DEVICE_AUTO}, {"cpu", DEVICE_CPU},  {"gpu", DEVICE_GPU},
                 {"cuda", DEVICE_GPU},  {"rocm", DEVICE_GPU}, {"hip", DEVICE_GPU}};
    enum { MAX_DIGITS = 4 };
    const size_t length = strcspn(text, ":");
    for (size_t n = 0; n < sizeof names / sizeof names[0]; n++) {
        if (strlen(names[n].name) != length || strncasecmp(text, names[n].name, length) != 0)
            continue;
        *device = names[n].device;
        *gpu_index = SETTINGS_AUTOMATIC;
        if (text[length] == '\0')
            return true;
        const char *index = text + length + 1;
        const size_t digits = strspn(index, "0123456789");
        if (*device != DEVICE_GPU || digits == 0 || digits > MAX_DIGITS || index[digits] != '\0')
            return false;
        *gpu_index = (int)strtol(index, NULL, 10);
        return true;
    }
    return false;
}
