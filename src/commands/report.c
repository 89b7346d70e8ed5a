#include "commands/report.h"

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
