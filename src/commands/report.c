#include "commands/report.h"

#include "base/c_locale.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

starcell_report *report_create(void)
{
    starcell_report *report = calloc(1, sizeof *report);
    if (!report)
        return NULL;
    report->text = &report->text_storage;
    report->members = json_object();
    if (report->members)
        return report;
    free(report);
    return NULL;
}

void report_destroy(starcell_report *report)
{
    if (!report)
        return;
    json_decref(report->members);
    free(report->text_storage);
    free(report);
}

int report_add(starcell_report *report, json_t *members)
{
    const bool added = report && members && json_object_update(report->members, members) == 0;
    json_decref(members);
    return added ? STARCELL_OK : fail_memory();
}

int report_hand_out(int status, starcell_report *report, starcell_report **destination)
{
    if (destination)
        *destination = status == STARCELL_OK ? report : NULL;
    if (!destination || status != STARCELL_OK)
        report_destroy(report);
    return status;
}

int report_show_step(int status, starcell_report *step, starcell_step_handler *on_step, void *closure, bool *stop)
{
    if (status == STARCELL_OK) {
        USE_CALLERS_LOCALE();
        *stop = on_step(step, closure) || *stop;
    }
    report_destroy(step);
    return status;
}

json_t *report_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *report_string(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *byte = ascii; *byte; byte++)
        if ((unsigned char)*byte > 127)
            *byte = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *report_append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

json_t *report_put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *report_merge(json_t *object, json_t *members)
{
    if (json_object_update_new(object, members) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *report_reals(const double *values, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        list = report_append(list, report_real(values[i]));
    return list;
}

json_t *report_flags(const bool *flags, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        list = report_append(list, json_boolean(flags[i]));
    return list;
}

static const json_t *child(const json_t *parent, const char *name, size_t length)
{
    if (!json_is_array(parent))
        return json_object_getn(parent, name, length);
    if (length == 0 || strspn(name, "0123456789") != length)
        return NULL;
    return json_array_get(parent, strtoul(name, NULL, 10));
}

const json_t *report_member(const json_t *value, const char *path)
{
    while (value) {
        /* A label such as 0.5 has a dot of its own. */
        const size_t length = json_object_get(value, path) ? strlen(path) : strcspn(path, ".");
        value = child(value, path, length);
        if (!path[length])
            break;
        path += length + 1;
    }
    return value;
}

double report_number(const json_t *value, const char *path)
{
    const json_t *member = report_member(value, path);
    return json_is_number(member) ? json_number_value(member) : NAN;
}
