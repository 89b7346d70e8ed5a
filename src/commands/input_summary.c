#include "commands/input_summary.h"

#include "commands/scan_options.h"

#include <math.h>

static json_t *text_or_null(const char *text)
{
    return *text ? report_string(text) : json_null();
}

static json_t *crop_ranges(const struct crop *crop)
{
    json_t *ranges = json_array();
    for (int axis = 0; axis < crop->axes; axis++)
        ranges = report_append(ranges, json_pack("[II]", (json_int_t)crop->first[axis], (json_int_t)crop->end[axis]));
    return ranges;
}

static json_t *add_scan(json_t *input, const struct job *job, const struct scan_facts *scan)
{
    const struct value_rule *rule = design_rule(job->source);
    char *const *options = job->request->options;
    double voxel[3];
    for (int axis = 0; axis < scan->grid.dim; axis++)
        voxel[axis] = job->grid.length[axis] / scan->grid.n[axis] / (options[OPTION_MIRROR] ? 2 : 1);
    input = report_put(input, "array", text_or_null(scan->stored->array));
    input = report_put(input, "range", report_reals((double[]){scan->census.low, scan->census.high}, 2));
    input = report_put(input, "labels", rule->is_mask ? report_reals(rule->solid.at, rule->solid.count) : json_null());
    input = report_put(input, "phases", json_boolean(rule->phases));
    input = report_put(input, "white", report_real(is_graded(rule) ? rule->white : NAN));
    input = report_put(input, "voxel_size", report_reals(voxel, scan->grid.dim));
    input = report_put(input, "voxel_size_from_file", json_boolean(job_has_stored_spacing(job)));
    input = report_put(input, "unit", text_or_null(job_has_stored_spacing(job) ? scan->stored->unit : ""));
    return report_put(input, "crop", options[OPTION_CROP] ? crop_ranges(&scan->crop) : json_null());
}

/* A graded block has no one value. */
static json_t *family_summary(const struct job *job, const struct family *family)
{
    return json_pack("{ss so so}", "key", family->key, "value",
                     report_real(job->request->options[OPTION_AT] ? family_value(job) : NAN), "range",
                     report_reals((double[]){family_lowest(family), family_highest(family)}, 2));
}

json_t *input_summary(const struct job *job)
{
    char *const *options = job->request->options;
    const struct scan_facts *scan = design_scan(job->source);
    json_t *input = json_pack("{ss so sb sb sb}", "axes", design_axes(job->source), "threshold",
                              report_real(options[OPTION_THRESHOLD] ? cell_threshold(job) : NAN), "inverted",
                              options[OPTION_INVERT] != NULL, "mirrored", options[OPTION_MIRROR] != NULL, "part",
                              job_has_part(job));
    json_t *summary = json_pack("{so}", "input", scan ? add_scan(input, job, scan) : input);
    const struct family *family = design_family(job->source);
    return family ? report_put(summary, "family", family_summary(job, family)) : summary;
}
