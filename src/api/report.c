/* What a caller reads from a report. */
#include "commands/report.h"
#include "api/arguments.h"
#include "base/c_locale.h"

#include <math.h>
#include <stdbool.h>

void starcell_report_destroy(starcell_report *report)
{
    report_destroy(report);
}

static const json_t *look_up(const starcell_report *report, const char *key)
{
    return report && key ? report_member(report->members, key) : NULL;
}

static double as_number(const json_t *value)
{
    if (json_is_boolean(value))
        return json_is_true(value);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double starcell_report_number(const starcell_report *report, const char *key)
{
    return as_number(look_up(report, key));
}

const char *starcell_report_text(const starcell_report *report, const char *key)
{
    return json_string_value(look_up(report, key));
}

/* Counts the numbers in nested lists, and copies them unless `values` is NULL. False if it meets anything else. */
static bool flatten(const json_t *value, double *values, size_t *count)
{
    if (json_is_object(value) || json_is_string(value))
        return false;
    if (!json_is_array(value)) {
        if (values)
            values[*count] = as_number(value);
        ++*count;
        return true;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!flatten(json_array_get(value, i), values, count))
            return false;
    return true;
}

int starcell_report_array(const starcell_report *report, const char *key, double *values, size_t capacity,
                          size_t *count)
{
    NOT_NULL(report);
    NOT_NULL(key);
    const json_t *value = look_up(report, key);
    size_t found = 0;
    if (!value || !flatten(value, NULL, &found))
        return fail(STARCELL_ERR_ARGUMENT, "the report has no numbers under \"%s\"", key);
    if (count)
        *count = found;
    if (values && found > capacity)
        return fail(STARCELL_ERR_ARGUMENT, "\"%s\" has %zu numbers; the array has room for %zu", key, found, capacity);
    found = 0;
    (void)flatten(value, values, &found);
    return STARCELL_OK;
}

const char *starcell_report_json(const starcell_report *report)
{
    USE_C_LOCALE();
    if (!report)
        return NULL;
    if (!*report->text)
        *report->text = IN_CALLERS_LOCALE(json_dumps(report->members, 0));
    return *report->text;
}
