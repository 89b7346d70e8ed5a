#include "commands/strength_remarks.h"

#include "base/text.h"
#include "commands/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* NAN for null. */
static bool is_true(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static bool is_named(const json_t *object, const char *key, const char *name)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && strcmp(value, name) == 0;
}

/* 0 for null. */
static size_t load_index(const json_t *strength, const char *key)
{
    return (size_t)json_integer_value(json_object_get(strength, key));
}

static size_t load_count(const json_t *strength)
{
    return json_array_size(json_object_get(strength, "loads"));
}

static const json_t *load_at(const json_t *strength, size_t index)
{
    return json_array_get(json_object_get(strength, "loads"), index);
}

static void add_load(struct text *text, const json_t *strength, size_t index)
{
    if (load_count(strength) > 1)
        text_add(text, "load %zu", index + 1);
    else
        text_add(text, "the load");
}

static void add_vector(struct text *text, const json_t *vector)
{
    for (size_t axis = 0; axis < json_array_size(vector); axis++)
        text_add(text, "%s%.3g", axis ? ", " : "(", json_number_value(json_array_get(vector, axis)) + 0.0);
    text_add(text, ")");
}

/* A corner may hold the peak under some loads only. The worst load stands for them if it is one. */
static void explain_undefined_peak(struct text *text, const json_t *strength)
{
    size_t index = load_index(strength, "yield_load");
    for (size_t other = 0; other < load_count(strength) && is_true(load_at(strength, index), "peak_defined"); other++)
        index = other;
    const json_t *load = load_at(strength, index);
    if (is_true(load, "peak_defined") || isnan(report_number(load, "peak_von_mises")))
        return;
    text_add(text, "The peak is not defined, because %s: the value grows on finer grids. Under ",
             is_named(load, "peak_kind", "voxels") ? "this is a cell of voxels"
                                                   : "it lies at a sharp corner, or at a detail too fine for the grid");
    add_load(text, strength, index);
    text_add(text, ", 99 %% of the solid stays below a stress of %.4g", report_number(load, "percentile_99"));
    if (!isnan(report_number(load, "yield_factor_99")))
        text_add(text, ", and the yield factor of the 99th percentile is %.4g", report_number(load, "yield_factor_99"));
    text_add(text, ".");
}

static void describe_mode(struct text *text, const json_t *strength)
{
    text_add(text, "The cell buckles at %.4g times ", report_number(strength, "buckling_factor"));
    add_load(text, strength, load_index(strength, "buckling_load"));
    if (!isnan(report_number(strength, "buckling_uncertainty")))
        text_add(text, ", with an uncertainty of %.2g %%", 100 * report_number(strength, "buckling_uncertainty"));
    const bool is_long = is_true(strength, "long_wave");
    text_add(text, is_long ? ", in a long wave along " : ", in a wave with the phases ");
    add_vector(text, json_object_get(strength, is_long ? "wave_direction" : "wave_vector"));
    text_add(text,
             "%s. That factor is an upper bound: the analysis is linear, the cell is perfect, and other waves may "
             "buckle sooner.",
             is_long ? "" : " pi across the cell");
}

static void explain_buckling(struct text *text, const json_t *strength)
{
    if (!is_true(strength, "buckling_analysed") || isnan(report_number(strength, "buckling_ceiling")))
        return;
    if (!isnan(report_number(strength, "buckling_factor")))
        describe_mode(text, strength);
    else
        text_add(text, "No buckling was found below %.4g times %s, where linear buckling loses its meaning.",
                 report_number(strength, "buckling_ceiling"), load_count(strength) > 1 ? "any load" : "the load");
    const json_t *waves = json_object_get(load_at(strength, load_index(strength, "buckling_load")), "waves_searched");
    text_add(text,
             " The search covered long waves in all directions, and %zu Bloch waves, among them all with phases of 0 "
             "or pi per axis, those with 2 pi / 3 along one axis%s.",
             json_array_size(waves),
             isnan(report_number(strength, "buckling_factor")) ? "" : ", and the neighbours of the lowest");
}

static void explain_limit(struct text *text, const json_t *strength)
{
    const bool yields = is_named(strength, "limit", "yield"),
               knows_yield = !isnan(report_number(strength, "yield_factor"));
    if (yields || is_named(strength, "limit", "buckling")) {
        const double factor = report_number(strength, yields ? "yield_factor" : "buckling_factor");
        const bool knows_both = knows_yield && factor <= report_number(strength, "buckling_ceiling");
        text_add(text, "%s %s at %.4g times ", yields ? "Yield" : "Buckling", knows_both ? "comes first," : "begins",
                 factor);
        add_load(text, strength, load_index(strength, yields ? "yield_load" : "buckling_load"));
        text_add(text, "%s%s%s.", yields && !is_true(strength, "peak_defined") ? " on this grid" : "",
                 factor < 1 ? ", so the cell fails under that load" : "",
                 is_true(strength, "buckling_analysed") ? "" : "; buckling was not analysed");
    }
    if (isnan(report_number(strength, "peak_von_mises")))
        text_add(text, "%s",
                 knows_yield    ? " The solid cannot carry that load."
                 : text->length ? ""
                                : "No voxel is at least half solid, so there is no peak stress.");
    else if (!knows_yield)
        text_add(text, "%sSet %s to get the yield factor.", text->length ? " " : "",
                 json_is_object(json_object_get(strength, "by_label")) ? "yield_strength in material.phases"
                                                                       : "material.yield_strength");
}

json_t *strength_remarks(const json_t *strength)
{
    static void (*const topics[])(struct text *, const json_t *) = {explain_undefined_peak, explain_buckling,
                                                                    explain_limit};
    json_t *remarks = json_array();
    for (size_t t = 0; t < sizeof topics / sizeof topics[0]; t++) {
        struct text text = {0};
        char *remark = NULL;
        topics[t](&text, strength);
        if (text_finish(&text, &remark) != STARCELL_OK || *remark)
            remarks = report_append(remarks, json_string(remark));
        free(remark);
    }
    return remarks;
}
