/* What a cell bears. */
#include "print.h"
#include "values.h"

#include <jansson.h>
#include <stdio.h>

static const char row_format[] = "%4s %7s %11s %11s %10s %12s %9s  %s\n";

static struct label label_value(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? label("%.4g", json_number_value(value)) : label("-");
}

static struct label label_location(const json_t *peak)
{
    const json_t *location = json_object_get(peak, "location");
    struct label list = {""};
    for (size_t axis = 0; axis < json_array_size(location); axis++)
        list = label("%s%s%.4g", list.text, axis ? ", " : "", json_number_value(json_array_get(location, axis)));
    return list.text[0] ? label("(%s)", list.text) : label("-");
}

static void print_row(const char *load, const char *name, const json_t *peak, const char *uncertainty)
{
    printf(row_format, load, name, label_value(peak, "peak_von_mises").text, uncertainty,
           label_value(peak, "percentile_99").text, label_value(peak, "yield_factor").text,
           label_value(peak, "buckling_factor").text, label_location(peak).text);
}

static struct label label_uncertainty(const starcell_report *report, size_t load)
{
    return number(report, "strength.loads.%zu.peak_defined", load) == 1
               ? label_number("%.2g %%", 100 * number(report, "strength.loads.%zu.peak_uncertainty", load))
               : label("%s", text(report, "strength.loads.%zu.peak_kind", load));
}

static void print_table(const starcell_report *report, const json_t *loads)
{
    printf(row_format, "load", "label", "peak stress", "uncertainty", "99 % below", "yield factor", "buckling",
           "place of the peak");
    for (size_t index = 0; index < json_array_size(loads); index++) {
        const json_t *load = json_array_get(loads, index);
        json_t *labels = json_object_get(load, "by_label"), *peak = NULL;
        const char *name = NULL;
        print_row(label("%zu", index + 1).text, "all", load, label_uncertainty(report, index).text);
        json_object_foreach(labels, name, peak)
        {
            print_row("", name, peak, "");
        }
    }
}

static void print_only_load(const starcell_report *report, const json_t *strength)
{
    printf("%-17s%s at %s", "peak stress", label_value(strength, "peak_von_mises").text, label_location(strength).text);
    if (has(report, "strength.peak_uncertainty"))
        printf(", with an uncertainty of %s", label_uncertainty(report, 0).text);
    printf("\n");
    if (has(report, "strength.yield_factor"))
        printf("%-17s%s\n", "yield factor", label_value(strength, "yield_factor").text);
    if (has(report, "strength.buckling_factor"))
        printf("%-17s%s\n", "buckling factor", label_value(strength, "buckling_factor").text);
}

void print_strength(const starcell_report *report)
{
    if (!has(report, "strength.grid.0"))
        return;
    /* Only the JSON lists the labels that are present. */
    json_t *members = json_loads(starcell_report_json(report), 0, NULL);
    const json_t *strength = json_object_get(members, "strength"), *loads = json_object_get(strength, "loads");
    printf("\nstrength, by the von Mises stress on %s points\n", label_axes(report, "strength.grid").text);
    if (json_array_size(loads) > 1 || json_is_object(json_object_get(strength, "by_label")))
        print_table(report, loads);
    else
        print_only_load(report, strength);
    json_decref(members);
    if (has(report, "strength.safety_factor"))
        printf("%-17s%g is asked for\n", "safety factor", number(report, "strength.safety_factor"));
    for (int remark = 0; has(report, "strength.remarks.%d", remark); remark++)
        print_wrapped(text(report, "strength.remarks.%d", remark));
}
