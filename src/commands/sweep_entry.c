#include "commands/sweep_entry.h"

#include "base/c_locale.h"

#include <string.h>

const char *entry_string(const json_t *design, const char *path)
{
    return json_string_value(report_member(design, path));
}

bool entry_has_status(const json_t *design, const char *status)
{
    const char *own = entry_string(design, "status");
    return own && strcmp(own, status) == 0;
}

bool entry_is_met(const json_t *design)
{
    const json_t *met = report_member(design, "target_met");
    return met && !json_is_false(met) && !entry_has_status(design, "interrupted") &&
           !entry_has_status(design, "collapsed") && !entry_string(design, "flaw") &&
           !json_is_false(report_member(design, "maximized.conditions_met"));
}

const json_t *entry_value(const json_t *design, const json_t *keys, size_t index)
{
    return json_object_get(json_object_get(design, "values"), json_string_value(json_array_get(keys, index)));
}

char *entry_text(const json_t *value)
{
    if (!value || json_is_string(value))
        return strdup(value ? json_string_value(value) : "");
    /* Fifteen digits give back what a person typed, and are all that a spreadsheet keeps. */
    return IN_CALLERS_LOCALE(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
}
