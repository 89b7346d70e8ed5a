/* JSON values and the keys' ranges, as people read them. */
#include "settings/key_json.h"

#include "base/c_locale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ONE_LINE = -1, INDENT = 2, SHOWN_LENGTH = 200 };

static void add_scalar(struct text *text, const json_t *value)
{
    enum { FEWEST_DIGITS = 15, EXACT_DIGITS = 17 };
    for (int digits = FEWEST_DIGITS; digits <= EXACT_DIGITS; digits++) {
        char *written = IN_CALLERS_LOCALE(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION((size_t)digits)));
        json_t *read = written ? IN_CALLERS_LOCALE(json_loads(written, JSON_DECODE_ANY, NULL)) : NULL;
        const bool done = written && (digits == EXACT_DIGITS || json_equal(read, value));
        if (done)
            text_add(text, "%s", written);
        json_decref(read);
        free(written);
        if (done)
            return;
    }
    text->failed = true;
}

static void add_value(struct text *text, const json_t *value, int indent);

static void add_object(struct text *text, json_t *object, int indent)
{
    const int inner = indent == ONE_LINE ? ONE_LINE : indent + INDENT;
    const char *name = NULL;
    const json_t *member = NULL;
    bool first = true;
    text_add(text, "{");
    json_object_foreach(object, name, member)
    {
        if (indent == ONE_LINE)
            text_add(text, "%s\"%s\": ", first ? "" : ", ", name);
        else
            text_add(text, "%s\n%*s\"%s\": ", first ? "" : ",", inner, "", name);
        add_value(text, member, inner);
        first = false;
    }
    if (indent != ONE_LINE && !first)
        text_add(text, "\n%*s", indent, "");
    text_add(text, "}");
}

static void add_value(struct text *text, const json_t *value, int indent)
{
    if (json_is_object(value)) {
        add_object(text, (json_t *)value, indent);
    } else if (json_is_array(value)) {
        text_add(text, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            text_add(text, "%s", i ? ", " : "");
            add_value(text, json_array_get(value, i), ONE_LINE);
        }
        text_add(text, "]");
    } else {
        add_scalar(text, value);
    }
}

void text_add_json_line(struct text *text, const json_t *value)
{
    add_value(text, value, ONE_LINE);
}

void text_add_json(struct text *text, const json_t *value)
{
    add_value(text, value, 0);
}

void error_set_value(const char *name, const json_t *value, const char *allowed)
{
    struct text text = {0};
    char *shown = NULL;
    if (value)
        add_value(&text, value, ONE_LINE);
    else
        text_add(&text, "missing");
    if (text_finish(&text, &shown) != STARCELL_OK)
        return;
    size_t length = strnlen(shown, SHOWN_LENGTH);
    while (((unsigned char)shown[length] & 0xC0U) == 0x80U) /* not within a UTF-8 character */
        length--;
    error_set("%s is %.*s%s; it must be %s", name, (int)length, shown, shown[length] ? "..." : "", allowed);
    free(shown);
}

/* Volumes and squared stresses must stay within the range of a double. */
int check_magnitude(const char *name, const json_t *value)
{
    const double size = fabs(json_number_value(value));
    return size < 1e-50 || size > 1e50 ? fail_value(name, value, "between 1e-50 and 1e50; choose other units")
                                       : STARCELL_OK;
}

static void add_range(struct text *text, const char *noun, struct range range)
{
    if (isinf(range.high))
        text_add(text, "%s %s %g", noun, range.low_open ? ">" : ">=", range.low);
    else
        text_add(text, "%s in %c%g, %g%c", noun, range.low_open ? '(' : '[', range.low, range.high,
                 range.high_open ? ')' : ']');
}

void text_add_allowed(struct text *text, const struct key *key)
{
    switch (key->type) {
    case KEY_NUMBER:
        add_range(text, "a number", key->range);
        break;
    case KEY_INTERVAL:
        add_range(text, "a number", key->range);
        text_add(text, ", or a range [low, high] with %g <= low <= high <= %g", key->range.low, key->range.high);
        break;
    case KEY_INTEGER:
    case KEY_LIMIT:
    case KEY_SEED:
        add_range(text, "an integer", key->range);
        break;
    case KEY_FLAG:
        text_add(text, "true or false");
        break;
    case KEY_CHOICE:
        for (int c = 0; key->choices[c]; c++) {
            const char *separator = key->choices[c + 1] ? ", " : " or ";
            text_add(text, "%s\"%s\"", c ? separator : "", key->choices[c]);
        }
        break;
    case KEY_TEXT:
        text_add(text, "a string of 1 to %d bytes", SETTINGS_TEXT_SIZE - 1);
        break;
    case KEY_DEVICE:
        text_add(text, "\"auto\", \"cpu\", \"gpu\" or \"gpu:N\"");
        break;
    case KEY_POINTS:
        add_range(text, "a list [nx, ny] or [nx, ny, nz] of integers", key->range);
        break;
    case KEY_LENGTHS:
        add_range(text, "a list [Lx, Ly] or [Lx, Ly, Lz] of numbers", key->range);
        break;
    case KEY_LOAD_CASES:
        text_add(text, "a list of 1 to %d load cases", MAX_LOAD_CASES);
        break;
    case KEY_STRESSES:
        text_add(text, "a symmetric 2 x 2 or 3 x 3 matrix, as a list of rows, or a list of 1 to %d such matrices",
                 MAX_STRESSES);
        break;
    case KEY_PHASES:
        text_add(text,
                 "a list of 1 to %d objects with label, young_modulus, poisson_ratio and, optionally, conductivity, "
                 "thermal_expansion and yield_strength",
                 MAX_PHASES);
        break;
    case KEY_STIFFNESS:
        text_add(text, "a symmetric 3 x 3 or 6 x 6 matrix, as a list of rows");
        break;
    case KEY_CONDUCTIVITY:
        text_add(text, "a number > 0, or a symmetric 2 x 2 or 3 x 3 matrix");
        break;
    }
    if (key->traits & TRAIT_NULLABLE)
        text_add(text, ", or null");
}
