#include "commands/sweep_design.h"

#include "base/text.h"
#include "commands/commands.h"
#include "commands/sweep_entry.h"
#include "commands/sweep_record.h"
#include "io/result/restart_control.h"
#include "settings/control.h"
#include "settings/key_json.h"
#include "settings/variations.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { MOST_NOTES = 50, LONGEST_NAME = 120 };

struct design {
    const starcell_settings *sweep;
    struct starcell_settings request;
    const atomic_bool *stops;
    json_t *entry, *sources;
    char result[PATH_MAX], record[PATH_MAX];
};

/* `key` has just been assigned in `then`. */
static int check_kept(const char *key, const struct settings *then, const struct settings *now)
{
    char *texts[2] = {NULL, NULL};
    int status = control_get(then, key, &texts[0]);
    if (status == STARCELL_OK)
        status = control_get(now, key, &texts[1]);
    if (status == STARCELL_OK && strcmp(texts[0], texts[1]) != 0)
        status = fail(STARCELL_ERR_ARGUMENT, "--vary %s has no effect, since a later --vary replaces it", key);
    free(texts[0]);
    free(texts[1]);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each key */
static int assign_from(struct starcell_settings *own, json_t *values, void *place)
{
    if (!place)
        return STARCELL_OK;
    const char *key = json_object_iter_key(place);
    TRY(request_assign_json(own, key, json_object_iter_value(place)));
    const struct settings then = own->values;
    TRY(assign_from(own, values, json_object_iter_next(values, place)));
    return key_find(key) ? check_kept(key, &then, &own->values) : STARCELL_OK;
}

int sweep_design_request(struct starcell_settings *own, const starcell_settings *sweep, int number)
{
    TRY(request_copy(own, sweep));
    TRY(request_set_option(own, "into", NULL));
    TRY(request_set_option(own, "jobs", NULL));
    json_t *values = variations_pick(sweep->variations, number - 1);
    const int status = values ? assign_from(own, values, json_object_iter(values)) : fail_memory();
    json_decref(values);
    return status;
}

/* Such as "young_modulus=0.1,seed=2". */
static json_t *name_of(json_t *values)
{
    struct text text = {0};
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(values, key, value)
    {
        text_add(&text, "%s%s=", text.length ? "," : "", strrchr(key, '.') ? strrchr(key, '.') + 1 : key);
        if (json_is_string(value))
            text_add(&text, "%s", json_string_value(value));
        else
            text_add_json_line(&text, value);
    }
    char *name = NULL;
    json_t *string = values && text_finish(&text, &name) == STARCELL_OK ? report_string(name) : NULL;
    free(name);
    return string;
}

json_t *sweep_design_unstarted(const starcell_settings *sweep, int number)
{
    json_t *values = variations_pick(sweep->variations, number - 1);
    return json_pack("{si so so ss sb s[]}", "number", number, "name", name_of(values), "values", values, "status",
                     "not_started", "reused", false, "notes");
}

/* Returns whether nothing was lost. Some file systems do not tell capitals from small letters. */
static bool keep_plain_characters(char plain[LONGEST_NAME + 1], const char *name)
{
    size_t length = 0;
    for (const char *at = name; *at && length < LONGEST_NAME; at++)
        if (isalnum((unsigned char)*at) || strchr("_.+-=,", *at))
            plain[length++] = (char)tolower(*at);
    plain[length] = '\0';
    return strcmp(plain, name) == 0;
}

/* The files are named after the values, so that a sweep over further values finds them again. */
static int name_files(struct design *design, const char *folder)
{
    const char *name = entry_string(design->entry, "name");
    char plain[LONGEST_NAME + 1], suffix[24] = "";
    if (!keep_plain_characters(plain, name))
        (void)snprintf(suffix, sizeof suffix, "-%08lx", crc32_z(0, (const unsigned char *)name, strlen(name)));
    const bool fits = snprintf(design->result, PATH_MAX, "%s/%s%s.nc", folder, plain, suffix) < PATH_MAX &&
                      snprintf(design->record, PATH_MAX, "%s/%s%s.json", folder, plain, suffix) < PATH_MAX;
    return fits ? STARCELL_OK : fail(STARCELL_ERR_ARGUMENT, "the name of the folder of --into is too long");
}

static int ask_to_stop(const starcell_report *step, void *design)
{
    (void)step;
    return *((const struct design *)design)->stops;
}

static void keep_note(const char *text, void *notes)
{
    if (json_array_size(notes) < MOST_NOTES)
        (void)json_array_append_new(notes, report_string(text));
}

static int make(struct design *design)
{
    if (access(design->record, F_OK) == 0)
        notice("its earlier result was made with other settings or files, or has been changed; it is designed again");
    starcell_report *report = report_create();
    int status = command_optimize(&design->request, ask_to_stop, design, report);
    if (status == STARCELL_OK)
        status = json_object_update(design->entry, report->members) == 0 ? STARCELL_OK : fail_memory();
    report_destroy(report);
    TRY(status);
    if (!entry_has_status(design->entry, "interrupted") && !design->request.guest->gave_way &&
        sweep_record_write(design->record, design->sources, design->result, design->entry) != STARCELL_OK)
        notice("a later sweep will design this cell again: %s", error_message());
    return STARCELL_OK;
}

static int reuse(struct design *design, json_t *report)
{
    json_t *own =
        json_pack("{sO sO sb so}", "number", json_object_get(design->entry, "number"), "values",
                  json_object_get(design->entry, "values"), "reused", true, "file", report_string(design->result));
    const bool done = json_object_update_new(design->entry, report) == 0;
    return json_object_update_new(design->entry, own) == 0 && done ? STARCELL_OK : fail_memory();
}

static int obtain(struct design *design, const char *folder, struct guest *guest)
{
    json_t *notes = json_object_get(design->entry, "notes");
    TRY(sweep_design_request(&design->request, design->sweep, guest->number));
    design->request.guest = guest;
    TRY(name_files(design, folder));
    struct settings *settings = &design->request.values;
    (void)snprintf(settings->output.file, sizeof settings->output.file, "%s", design->result);
    control_discard_restart(settings); /* the sweep itself goes on */
    TRY(sweep_record_sources(&design->request, &design->sources));
    json_array_clear(notes); /* the run gives them again */
    json_t *report = sweep_record_read(design->record, design->sources, design->result);
    return report ? reuse(design, report) : make(design);
}

json_t *sweep_design_obtain(const starcell_settings *sweep, const char *folder, struct guest *guest,
                            const atomic_bool *stops)
{
    struct design design = {.sweep = sweep, .stops = stops, .entry = sweep_design_unstarted(sweep, guest->number)};
    if (!design.entry)
        return NULL;
    json_t *notes = json_incref(json_object_get(design.entry, "notes"));
    notice_divert(keep_note, notes);
    const int status = obtain(&design, folder, guest);
    /* Such as memory that the others have taken beyond their claims. */
    guest->gave_way = guest->gave_way || (status == STARCELL_ERR_RUNTIME && guest->seats > 1);
    if (status != STARCELL_OK)
        design.entry = report_put(report_put(design.entry, "status", json_string("failed")), "error",
                                  report_string(error_message()));
    notice_divert(NULL, NULL);
    json_decref(notes);
    json_decref(design.sources);
    request_close(&design.request);
    return design.entry;
}
