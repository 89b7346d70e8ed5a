/* The stress that a picture shows, and its scale. */
#include "commands/export.h"

#include <stdio.h>
#include <string.h>

int export_choose_paint(struct conversion *conversion, starcell_report *report)
{
    const struct strength *strength = &conversion->strength;
    const int index = strength_worst_yield(strength);
    const struct load_strength *load = &strength->at[index];
    if (!strength->map.values || isnan(load->peak.von_mises))
        return STARCELL_OK;
    /* A peak that grows with the grid would leave the rest of the cell in one colour. */
    const bool ends_at_peak = load->kind == PEAK_SMOOTH;
    struct stress_paint *paint = &conversion->paint;
    *paint = (struct stress_paint){&strength->map, ends_at_peak ? load->peak.von_mises : load->peak.percentile, {0}};
    memcpy(paint->peak, load->peak.location, sizeof paint->peak);

    const bool is_hidden = picture_hides_peak(&conversion->block, paint);
    (void)snprintf(conversion->legend, sizeof conversion->legend,
                   "The colours show the von Mises stress under load %d, from 0 in violet to %.4g in yellow, which is "
                   "the %s. %s.",
                   index + 1, paint->top, ends_at_peak ? "peak" : "99th percentile",
                   is_hidden ? "A dashed red ring marks the peak, which is hidden behind the solid there"
                             : "A red ring marks the peak");
    json_t *colours = json_array();
    for (int stop = 0; stop < STRESS_COLOURS; stop++)
        colours = report_append(colours, json_string(colour_name(stress_colour(stop / (STRESS_COLOURS - 1.0))).text));
    return report_add(report, json_pack("{s{si so sb so sb ss}}", "stress_scale", "load", index, "top",
                                        report_real(paint->top), "top_is_peak", ends_at_peak, "colours", colours,
                                        "peak_hidden", is_hidden, "legend", conversion->legend));
}
