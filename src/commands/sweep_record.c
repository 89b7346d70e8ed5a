#include "commands/sweep_record.h"

#include "base/c_locale.h"
#include "base/output.h"
#include "commands/inputs.h"
#include "commands/masks.h"
#include "commands/scan_options.h"
#include "settings/control.h"
#include "settings/keys.h"

#include <stdlib.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16 };

static int add_bytes(const struct input *input, unsigned long *sum)
{
    unsigned char block[BLOCK_BYTES];
    for (uint64_t done = 0; done < input->size; done += BLOCK_BYTES) {
        const size_t size = input->size - done < BLOCK_BYTES ? input->size - done : BLOCK_BYTES;
        TRY(input_read(input, done, block, size));
        *sum = crc32_z(*sum, block, size);
    }
    return STARCELL_OK;
}

static int add_file(const char *path, unsigned long *sum)
{
    struct input input;
    int status = input_open(&input, path);
    if (status == STARCELL_OK)
        status = add_bytes(&input, sum);
    input_close(&input);
    return status;
}

/* A scan may lie in other files than the one that is named, so its values count. */
static int add_values(struct design_file *file, unsigned long *sum)
{
    const struct grid *grid = design_grid(file);
    const size_t bytes = grid_plane_points(grid) * sizeof(double);
    double *plane = malloc(bytes);
    int status = plane ? STARCELL_OK : fail_memory();
    *sum = crc32_z(*sum, (const unsigned char *)grid->n, sizeof grid->n);
    for (int i = 0; i < grid->n[0] && status == STARCELL_OK; i++)
        if ((status = design_read(file, plane, i, 1)) == STARCELL_OK)
            *sum = crc32_z(*sum, (const unsigned char *)plane, bytes);
    free(plane);
    return status;
}

static int add_inputs(struct job *job, json_t *sums)
{
    TRY(settle_initial_design(job));
    TRY(masks_open(job));
    struct design_file *files[] = {job->source, job->mask_sources[0], job->mask_sources[1]};
    for (size_t f = 0; f < sizeof files / sizeof files[0]; f++) {
        unsigned long sum = 0;
        if (files[f] && design_scan(files[f]))
            TRY(add_values(files[f], &sum));
        else if (files[f] && (design_is_result(files[f]) || design_stl(files[f])))
            TRY(add_file(design_name(files[f]), &sum));
        if (json_array_append_new(sums, json_integer((json_int_t)sum)) != 0)
            return fail_memory();
    }
    return STARCELL_OK;
}

static int sum_inputs(const starcell_settings *request, json_t *sums)
{
    struct job job;
    int status = job_open(&job, request, "sweep", ~0U);
    if (status == STARCELL_OK)
        status = add_inputs(&job, sums);
    job_close(&job, status);
    return status;
}

/* A key at its default may act differently if it is given, and an assignment overrules automatic choices. */
static json_t *origins(const struct settings *settings)
{
    json_t *object = json_object();
    for (int k = 0; k < key_count; k++)
        if (settings->origin[k] != ORIGIN_NONE)
            object = report_put(object, keys[k].path, json_string(settings->origin[k] == ORIGIN_FILE ? "file" : "set"));
    return object;
}

static json_t *reading_options(const starcell_settings *request)
{
    json_t *options = json_object();
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (SCAN_OPTIONS & OPTION_BIT(option) && request->options[option])
            options = report_put(options, request_option_name(option), report_string(request->options[option]));
    return options;
}

int sweep_record_sources(const starcell_settings *request, json_t **sources)
{
    struct settings settings = request->values;
    key_set_default(key_find("output.file"), &settings); /* the folder may have been moved */
    char *control = NULL;
    TRY(control_format(&settings, &control));
    *sources = json_pack("{ss so so so s[]}", "version", starcell_version(), "control", report_string(control),
                         "origins", origins(&settings), "options", reading_options(request), "inputs");
    free(control);
    return *sources ? sum_inputs(request, json_object_get(*sources, "inputs")) : fail_memory();
}

json_t *sweep_record_read(const char *path, const json_t *sources, const char *result)
{
    json_t *record = IN_CALLERS_LOCALE(json_load_file(path, 0, NULL)), *recorded = NULL, *report = NULL;
    json_int_t recorded_sum = 0;
    unsigned long sum = 0;
    const bool holds =
        json_unpack(record, "{so sI so}", "sources", &recorded, "checksum", &recorded_sum, "report", &report) == 0 &&
        json_is_object(report) && json_equal(recorded, sources) && add_file(result, &sum) == STARCELL_OK &&
        (json_int_t)sum == recorded_sum;
    report = holds ? json_incref(report) : NULL;
    json_decref(record);
    return report;
}

int sweep_record_write(const char *path, json_t *sources, const char *result, json_t *report)
{
    unsigned long sum = 0;
    TRY(add_file(result, &sum));
    json_t *record = json_pack("{sO sI sO}", "sources", sources, "checksum", (json_int_t)sum, "report", report);
    char *text = IN_CALLERS_LOCALE(json_dumps(record, JSON_INDENT(1)));
    const int status = text ? output_write_text(path, text) : fail_memory();
    free(text);
    json_decref(record);
    return status;
}
