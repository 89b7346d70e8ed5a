#include "commands/strength_report.h"

#include "commands/strength_remarks.h"
#include "commands/summary.h"
#include "physics/matrix.h"

#include <math.h>

static json_t *peak_members(int dim, const struct peak *peak, double yield_factor)
{
    return json_pack("{so so so so}", "peak_von_mises", report_real(peak->von_mises), "location",
                     isnan(peak->von_mises) ? json_null() : report_reals(peak->location, dim), "percentile_99",
                     report_real(peak->percentile), "yield_factor", report_real(yield_factor));
}

static json_t *peaks_by_label(const struct plan *plan, const struct peak *peaks)
{
    const struct phases *phases = plan->material.phases;
    json_t *labels = json_object();
    for (int p = 0; p < phases->count; p++)
        if (!isnan(peaks[p].von_mises))
            labels = summary_put_by_label(
                labels, &phases->at[p],
                peak_members(plan->grid.dim, &peaks[p], phases->at[p].yield_strength / peaks[p].von_mises));
    return labels;
}

static double percentile_factor(const struct material *material, const struct load_strength *load)
{
    if (!load->by_phase)
        return material->yield_strength / load->peak.percentile;
    double least = NAN;
    for (int p = 0; p < material->phases->count; p++)
        if (!isnan(load->by_phase[p].von_mises))
            least = fmin(least, material->phases->at[p].yield_strength / load->by_phase[p].percentile);
    return least;
}

static json_t *yield_members(const struct plan *plan, const struct load_strength *load)
{
    static const char *const kinds[] = {
        [PEAK_SMOOTH] = "smooth", [PEAK_OF_VOXELS] = "voxels", [PEAK_AT_CORNER] = "corner"};
    json_t *members = peak_members(plan->grid.dim, &load->peak, load->yield_factor);
    members = report_put(members, "yield_factor_99", report_real(percentile_factor(&plan->material, load)));
    members = report_put(members, "peak_uncertainty", report_real(load->uncertainty));
    members = report_put(members, "peak_defined", json_boolean(load->kind == PEAK_SMOOTH));
    members = report_put(members, "peak_kind", json_string(kinds[load->kind]));
    return report_put(members, "by_label", load->by_phase ? peaks_by_label(plan, load->by_phase) : json_null());
}

static json_t *limit_name(double yield_factor, double buckling_factor)
{
    if (isfinite(buckling_factor) && !(yield_factor <= buckling_factor))
        return json_string("buckling");
    return isfinite(yield_factor) ? json_string("yield") : json_null();
}

/* What each load and the worst of them have alike. */
static json_t *limit_members(const struct plan *plan, const struct load_strength *load, const struct buckling *buckling)
{
    const int dim = plan->grid.dim;
    const bool buckles = isfinite(buckling->factor), is_long = buckles && buckling->long_wave;
    json_t *members = yield_members(plan, load);
    members = report_put(members, "buckling_factor", report_real(buckling->factor));
    members = report_put(members, "buckling_uncertainty", report_real(buckles ? buckling->uncertainty : NAN));
    members = report_put(members, "wave_vector", buckles ? report_reals(buckling->wave.phases, dim) : json_null());
    members = report_put(members, "long_wave", json_boolean(is_long));
    members = report_put(members, "wave_direction", is_long ? report_reals(buckling->direction, dim) : json_null());
    members = report_put(members, "buckling_ceiling", report_real(buckling->ceiling));
    return report_put(members, "limit", limit_name(load->yield_factor, buckling->factor));
}

static json_t *stress_rows(int dim, const double voigt[MAX_STRAINS])
{
    const struct voigt_matrix tensor = matrix_of_stress(dim, voigt);
    return summary_matrix(dim, &tensor);
}

static json_t *searched_waves(int dim, const struct buckling *buckling)
{
    json_t *waves = json_array();
    for (int w = 0; w < buckling->wave_count; w++)
        waves = report_append(waves, report_reals(buckling->waves[w].phases, dim));
    return waves;
}

static json_t *load_members(const struct plan *plan, const struct strength *strength, int index)
{
    static const struct buckling unknown = {.factor = NAN, .ceiling = NAN};
    const struct loading *loading = &plan->target.loading;
    const struct load_strength *load = &strength->at[index];
    json_t *members = limit_members(plan, load, loading->buckling ? &load->buckling : &unknown);
    members = report_put(members, "stress", stress_rows(plan->grid.dim, loading->stresses.at[index]));
    return report_put(members, "waves_searched",
                      loading->buckling ? searched_waves(plan->grid.dim, &load->buckling) : json_null());
}

static json_t *load_index(int load)
{
    return load < 0 ? json_null() : json_integer(load);
}

json_t *strength_report(const struct plan *plan, const struct strength *strength)
{
    const struct loading *loading = &plan->target.loading;
    const int yields = strength_worst_yield(strength),
              buckles = loading->buckling ? strength_worst_buckling(strength) : -1;
    /* If no load buckles the cell, that is known up to the lowest of their ceilings. */
    struct buckling none = {.factor = NAN, .ceiling = NAN};
    json_t *loads = json_array();
    for (int load = 0; load < strength->count; load++) {
        loads = report_append(loads, load_members(plan, strength, load));
        if (loading->buckling)
            none.ceiling = fmin(none.ceiling, strength->at[load].buckling.ceiling);
    }
    json_t *members = limit_members(plan, &strength->at[yields], buckles < 0 ? &none : &strength->at[buckles].buckling);
    members = report_put(
        members, "yield_load",
        load_index(isnan(strength->at[yields].peak.von_mises) && strength->at[yields].yield_factor != 0 ? -1 : yields));
    members = report_put(members, "buckling_load", load_index(buckles));
    members = report_put(members, "grid", summary_points(&strength->peak_grid));
    members = report_put(members, "buckling_grid",
                         loading->buckling ? summary_points(&strength->buckling_grid) : json_null());
    members = report_put(members, "buckling_analysed", json_boolean(loading->buckling));
    members = report_put(members, "safety_factor", report_real(loading->safety_factor));
    members = report_put(members, "loads", loads);
    json_t *remarks = strength_remarks(members);
    return json_pack("{so}", "strength", report_put(members, "remarks", remarks));
}
