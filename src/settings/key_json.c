#include "settings/key_json.h"

#include "base/input.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int refuse(const struct key *key, const json_t *value)
{
    struct text text = {0};
    char *allowed = NULL;
    text_add_allowed(&text, key);
    TRY(text_finish(&text, &allowed));
    error_set_value(key->path, value, allowed);
    free(allowed);
    return STARCELL_ERR_ARGUMENT;
}

static bool is_number(const struct key *key, const json_t *value)
{
    return json_is_number(value) && range_holds(key->range, json_number_value(value));
}

static bool is_integer(const struct key *key, const json_t *value)
{
    return is_number(key, value) && json_number_value(value) == floor(json_number_value(value));
}

static bool is_axis_list(const struct key *key, const json_t *list, bool (*holds)(const struct key *, const json_t *))
{
    const size_t count = json_array_size(list);
    for (size_t axis = 0; axis < count; axis++)
        if (!holds(key, json_array_get(list, axis)))
            return false;
    return count == 2 || count == 3;
}

static bool is_range(const struct key *key, const json_t *list)
{
    const json_t *low = json_array_get(list, 0), *high = json_array_get(list, 1);
    return json_array_size(list) == 2 && json_is_number(low) && json_is_number(high) &&
           json_number_value(low) >= key->range.low && json_number_value(low) < key->range.high &&
           json_number_value(high) > key->range.low && json_number_value(high) <= key->range.high &&
           json_number_value(low) <= json_number_value(high);
}

static int find_choice(const struct key *key, const json_t *value)
{
    for (int c = 0; json_is_string(value) && key->choices[c]; c++)
        if (strcasecmp(json_string_value(value), key->choices[c]) == 0)
            return c;
    return -1;
}

static bool is_allowed(const struct key *key, const json_t *value)
{
    enum device_choice device = DEVICE_AUTO;
    int index = 0;
    switch (key->type) {
    case KEY_NUMBER:
        return is_number(key, value);
    case KEY_INTERVAL:
        return is_number(key, value) || is_range(key, value);
    case KEY_INTEGER:
    case KEY_LIMIT:
        return is_integer(key, value);
    case KEY_SEED:
        return is_integer(key, value) && (json_is_integer(value) || json_number_value(value) < 0x1p63);
    case KEY_FLAG:
        return json_is_boolean(value);
    case KEY_CHOICE:
        return find_choice(key, value) >= 0;
    case KEY_TEXT:
        return json_string_length(value) > 0 && json_string_length(value) < SETTINGS_TEXT_SIZE;
    case KEY_DEVICE:
        return json_is_string(value) && parse_device(json_string_value(value), &device, &index);
    case KEY_POINTS:
        return is_axis_list(key, value, is_integer);
    case KEY_LENGTHS:
        return is_axis_list(key, value, is_number);
    case KEY_LOAD_CASES:
        return json_array_size(value) > 0 && json_array_size(value) <= MAX_LOAD_CASES;
    case KEY_STRESSES:
        return json_array_size(value) > 0;
    case KEY_PHASES:
        return json_array_size(value) > 0 && json_array_size(value) <= MAX_PHASES;
    case KEY_STIFFNESS:
        return is_square_matrix(value, 3, true) || is_square_matrix(value, MAX_STRAINS, true);
    case KEY_CONDUCTIVITY:
        return is_number(key, value) || is_square_matrix(value, 2, false) || is_square_matrix(value, 3, false);
    }
    return false;
}

static int store_number(const struct key *key, const json_t *value, double *number)
{
    *number = json_number_value(value);
    return key->traits & TRAIT_HAS_UNIT ? check_magnitude(key->path, value) : STARCELL_OK;
}

static int store_points(const struct key *key, const json_t *list, struct axis_points *points)
{
    uint64_t shape[3] = {0};
    *points = (struct axis_points){.count = (int)json_array_size(list)};
    for (int axis = 0; axis < points->count; axis++) {
        points->at[axis] = (int)json_number_value(json_array_get(list, (size_t)axis));
        shape[axis] = (uint64_t)points->at[axis];
    }
    struct grid grid;
    return grid_from_shape(&grid, key->path, points->count, shape) == STARCELL_OK ? STARCELL_OK : STARCELL_ERR_ARGUMENT;
}

static int store_lengths(const struct key *key, const json_t *list, struct axis_lengths *lengths)
{
    *lengths = (struct axis_lengths){.count = (int)json_array_size(list)};
    for (int axis = 0; axis < lengths->count; axis++)
        TRY(store_number(key, json_array_get(list, (size_t)axis), &lengths->at[axis]));
    return STARCELL_OK;
}

static int store(const struct key *key, const json_t *value, void *member)
{
    switch (key->type) {
    case KEY_NUMBER:
        return store_number(key, value, member);
    case KEY_INTERVAL:
        *(struct interval *)member = json_is_number(value)
                                         ? interval_at(json_number_value(value))
                                         : (struct interval){json_number_value(json_array_get(value, 0)),
                                                             json_number_value(json_array_get(value, 1))};
        break;
    case KEY_INTEGER:
    case KEY_LIMIT:
        *(int *)member = (int)fmin(json_number_value(value), INT_MAX - 1);
        break;
    case KEY_SEED:
        *(int64_t *)member = json_is_integer(value) ? json_integer_value(value) : (int64_t)json_real_value(value);
        break;
    case KEY_FLAG:
        *(bool *)member = json_is_true(value);
        break;
    case KEY_CHOICE:
        *(int *)member = find_choice(key, value);
        break;
    case KEY_TEXT:
    case KEY_DEVICE:
        memcpy(member, json_string_value(value), json_string_length(value) + 1);
        for (char *letter = member; key->type == KEY_DEVICE && *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        break;
    case KEY_POINTS:
        return store_points(key, value, member);
    case KEY_LENGTHS:
        return store_lengths(key, value, member);
    case KEY_LOAD_CASES:
        return load_cases_from_json(value, member);
    case KEY_STRESSES:
        return stresses_from_json(value, member);
    case KEY_PHASES:
        return phases_from_json(value, member);
    case KEY_STIFFNESS:
    case KEY_CONDUCTIVITY:
        return matrix_from_json(key->path, value, member);
    }
    return STARCELL_OK;
}

int key_from_json(const struct key *key, const json_t *value, enum key_origin origin, struct settings *settings)
{
    if (json_is_null(value) && (key->traits & TRAIT_NULLABLE)) {
        key_set_null(key, settings);
        return STARCELL_OK;
    }
    if (!is_allowed(key, value))
        return refuse(key, value);
    settings->origin[key - keys] = origin;
    return store(key, value, key_member(key, settings));
}

json_t *key_to_json(const struct key *key, const struct settings *settings)
{
    if (key_is_null(key, settings))
        return json_null();
    const void *value = key_value(key, settings);
    const struct axis_points *points = value;
    const struct axis_lengths *lengths = value;
    const struct interval *interval = value;
    switch (key->type) {
    case KEY_NUMBER:
        return json_real(*(const double *)value);
    case KEY_INTERVAL:
        return interval_is_point(*interval) ? json_real(interval->low)
                                            : json_pack("[ff]", interval->low, interval->high);
    case KEY_INTEGER:
    case KEY_LIMIT:
        return json_integer(*(const int *)value);
    case KEY_SEED:
        return json_integer(*(const int64_t *)value);
    case KEY_FLAG:
        return json_boolean(*(const bool *)value);
    case KEY_CHOICE:
        return json_string(key->choices[*(const int *)value]);
    case KEY_TEXT:
    case KEY_DEVICE:
        return json_string(value);
    case KEY_POINTS:
        return json_pack(points->count == 2 ? "[ii]" : "[iii]", points->at[0], points->at[1], points->at[2]);
    case KEY_LENGTHS:
        return json_pack(lengths->count == 2 ? "[ff]" : "[fff]", lengths->at[0], lengths->at[1], lengths->at[2]);
    case KEY_LOAD_CASES:
        return load_cases_to_json(value);
    case KEY_STRESSES:
        return stresses_to_json(value);
    case KEY_PHASES:
        return phases_to_json(value);
    case KEY_STIFFNESS:
    case KEY_CONDUCTIVITY:
        return matrix_to_json(value);
    }
    return NULL;
}
