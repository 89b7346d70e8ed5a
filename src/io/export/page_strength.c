#include "io/export/page_strength.h"

#include "io/export/page_text.h"

void page_print_legend(struct sink *sink, const struct page *page)
{
    enum { QUARTERS = 4, WIDTH = 320 };
    sink_print(sink, "<figcaption>\n<svg width=\"400\" height=\"44\" viewBox=\"-40 -4 400 44\" role=\"img\">\n"
                     "<linearGradient id=\"stress\">");
    for (int stop = 0; stop < STRESS_COLOURS; stop++) {
        const double share = stop / (STRESS_COLOURS - 1.0);
        sink_print(sink, "<stop offset=\"%g\" stop-color=\"%s\"/>", share, colour_name(stress_colour(share)).text);
    }
    sink_print(sink, "</linearGradient>\n<rect width=\"%d\" height=\"14\" fill=\"url(#stress)\"/>\n", WIDTH);
    for (int tick = 0; tick <= QUARTERS; tick++)
        sink_print(sink,
                   "<path class=\"grid\" d=\"M%d 14v5\"/><text x=\"%d\" y=\"33\" text-anchor=\"middle\">%.4g</text>\n",
                   WIDTH * tick / QUARTERS, WIDTH * tick / QUARTERS, page->paint->top * tick / QUARTERS);
    sink_print(sink, "</svg><br>\n");
    print_text(sink, page->legend);
    sink_print(sink, "\n</figcaption>");
}

static void print_member(struct sink *sink, const json_t *object, const char *key, double scale)
{
    const json_t *value = json_object_get(object, key);
    print_number(sink, json_is_number(value) ? scale * json_number_value(value) : NAN);
}

/* A number, a vector or a matrix. */
static void print_list(struct sink *sink, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        sink_print(sink, "%s", i ? ", " : "(");
        print_list(sink, json_array_get(value, i));
    }
    if (json_is_number(value))
        sink_print(sink, "%.4g", json_number_value(value) + 0.0);
    else
        sink_print(sink, "%s", json_is_array(value) ? ")" : "&ndash;");
}

static void print_list_cell(struct sink *sink, const json_t *value)
{
    sink_print(sink, "<td>");
    print_list(sink, value);
    sink_print(sink, "</td>");
}

/* Of a load, or of one label under it. */
static void print_peak(struct sink *sink, const json_t *peak)
{
    print_member(sink, peak, "peak_von_mises", 1);
    if (json_is_false(json_object_get(peak, "peak_defined")))
        sink_print(sink, "<td>%s</td>", json_string_value(json_object_get(peak, "peak_kind")));
    else
        print_member(sink, peak, "peak_uncertainty", 100);
    print_list_cell(sink, json_object_get(peak, "location"));
    print_member(sink, peak, "percentile_99", 1);
    print_member(sink, peak, "yield_factor", 1);
}

static void print_load(struct sink *sink, size_t index, const json_t *load, bool has_buckling)
{
    sink_print(sink, "<tr><th>%zu</th>", index + 1);
    print_list_cell(sink, json_object_get(load, "stress"));
    print_peak(sink, load);
    if (has_buckling) {
        print_member(sink, load, "buckling_factor", 1);
        if (json_is_true(json_object_get(load, "long_wave")))
            sink_print(sink, "<td>long</td>");
        else
            print_list_cell(sink, json_object_get(load, "wave_vector"));
    }
    sink_print(sink, "</tr>\n");
    json_t *labels = json_object_get(load, "by_label"), *peak = NULL;
    const char *label = NULL;
    json_object_foreach(labels, label, peak)
    {
        sink_print(sink, "<tr><th></th><td>label ");
        print_text(sink, label);
        sink_print(sink, "</td>");
        print_peak(sink, peak);
        sink_print(sink, "%s</tr>\n", has_buckling ? "<td></td><td></td>" : "");
    }
}

void page_print_strength(struct sink *sink, const json_t *strength)
{
    const json_t *loads = json_object_get(strength, "loads"), *remarks = json_object_get(strength, "remarks"),
                 *safety_factor = json_object_get(strength, "safety_factor");
    const bool has_buckling = json_is_true(json_object_get(strength, "buckling_analysed"));
    sink_print(sink,
               "<h2>Strength</h2>\n<table>\n<tr><th>load</th><th>mean stress</th><th>peak von Mises stress</th>"
               "<th>uncertainty, in %%</th><th>place</th><th>99th percentile</th><th>yield factor</th>%s</tr>\n",
               has_buckling ? "<th>buckling factor</th><th>wave, in &pi;</th>" : "");
    for (size_t index = 0; index < json_array_size(loads); index++)
        print_load(sink, index, json_array_get(loads, index), has_buckling);
    sink_print(sink, "</table>\n");
    if (json_is_number(safety_factor))
        sink_print(sink, "<p>A safety factor of %g is asked for.</p>\n", json_number_value(safety_factor));
    for (size_t r = 0; r < json_array_size(remarks); r++) {
        sink_print(sink, "<p>");
        print_text(sink, json_string_value(json_array_get(remarks, r)));
        sink_print(sink, "</p>\n");
    }
}
