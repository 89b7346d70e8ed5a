#include "commands/sweep_chart.h"

#include "base/c_locale.h"
#include "base/text.h"
#include "commands/sweep_entry.h"
#include "physics/bounds.h"
#include "physics/constants.h"
#include "settings/control.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FRACTIONS = CHART_CURVES - 1 };

/* What the designs have in common. */
struct common {
    struct material solid; /* its dim is 0 until a design tells */
    bool solids_differ, targets_differ, has_other_targets, by_bulk_shear;
    double fractions[MOST_FRACTIONS + 1]; /* the prescribed ones, up to one too many */
    int fraction_count;
};

static enum outcome outcome_of(const json_t *design)
{
    const json_t *met = report_member(design, "target_met");
    if (entry_has_status(design, "interrupted"))
        return OUTCOME_STOPPED;
    if (!met)
        return entry_has_status(design, "not_started") ? OUTCOME_WAITING : OUTCOME_FAILED;
    return !entry_is_met(design) ? OUTCOME_MISSED : json_is_true(met) ? OUTCOME_MET : OUTCOME_DONE;
}

/* The cell that the verdict is on: the part, or the 0/1 cell of a grey run. */
static const json_t *judged(const json_t *design)
{
    const json_t *voxels = report_member(design, "thresholded");
    return voxels && !report_member(design, "geometry") ? voxels : design;
}

/* False if a value is refused. */
static bool lay_over(struct settings *settings, const json_t *keys, const json_t *design)
{
    bool is_taken = true;
    for (size_t k = 0; k < json_array_size(keys) && is_taken; k++) {
        char *text = IN_CALLERS_LOCALE(json_dumps(entry_value(design, keys, k), JSON_ENCODE_ANY));
        is_taken = text && control_set(settings, json_string_value(json_array_get(keys, k)), text) == STARCELL_OK;
        free(text);
    }
    return is_taken;
}

/* Only a report knows the grid of a start file, and the automatic choices. */
static struct material solid_of(const struct settings *own, const json_t *design)
{
    const int dim = (int)json_array_size(report_member(design, "grid"));
    return (struct material){.dim = dim > 0 ? dim : own->grid.nb_grid_pts.count,
                             .plane = own->material.plane,
                             .young_modulus = own->material.young_modulus,
                             .poisson_ratio = own->material.poisson_ratio,
                             .conductivity = report_number(design, "material.conductivity"),
                             .void_ratio = fmax(0, report_number(design, "material.void_ratio"))};
}

static void share_solid(struct common *common, struct material solid)
{
    const struct material known = common->solid.dim > 0 ? common->solid : solid;
    common->solids_differ |= solid.dim != known.dim || solid.plane != known.plane ||
                             solid.young_modulus != known.young_modulus || solid.poisson_ratio != known.poisson_ratio ||
                             islessgreater(solid.conductivity, known.conductivity);
    /* The bound for the stiffest void holds for the others too. */
    solid.void_ratio = fmax(solid.void_ratio, known.void_ratio);
    solid.conductivity = fmax(solid.conductivity, known.conductivity);
    common->solid = solid;
}

static void share_fraction(struct common *common, double fraction)
{
    for (int f = 0; f < common->fraction_count; f++)
        if (common->fractions[f] == fraction)
            return;
    if (fraction < 1 && common->fraction_count <= MOST_FRACTIONS)
        common->fractions[common->fraction_count++] = fraction;
}

static void place_moduli(double at[2], const struct common *common, struct isotropic_moduli moduli)
{
    at[0] = common->by_bulk_shear ? moduli.bulk : moduli.poisson;
    at[1] = common->by_bulk_shear ? moduli.shear : moduli.young;
}

/* The target comes from the settings, since a design that failed has no report. */
static void place_target(struct chart_mark *mark, struct common *common, const struct settings *own,
                         const json_t *design)
{
    const struct material solid = solid_of(own, design);
    const enum target_kind kind = settings_target_kind(own);
    const json_t *cell = report_member(judged(design), "moduli");
    if (common->solid.dim == 0)
        common->by_bulk_shear = kind == TARGET_BULK_SHEAR;
    share_solid(common, solid);
    share_fraction(common, own->constraints.volume_fraction.high);
    common->has_other_targets |= kind != TARGET_BULK_SHEAR && kind != TARGET_YOUNG_POISSON;
    place_moduli(mark->at, common,
                 kind == TARGET_BULK_SHEAR
                     ? material_from_bulk_shear(&solid, own->target.bulk_modulus, own->target.shear_modulus)
                     : material_from_young_poisson(&solid, own->target.young_modulus, own->target.poisson_ratio));
    place_moduli(mark->reached, common,
                 (struct isotropic_moduli){report_number(cell, "K"), report_number(cell, "G"), report_number(cell, "E"),
                                           report_number(cell, "nu")});
}

/* The bounds on K and G enclose a rectangle. The curve is its two outer sides. */
static void add_elastic_bound(struct chart *chart, const struct common *common, double fraction)
{
    enum { CORNER = CURVE_POINTS / 2 };
    struct chart_curve *curve = &chart->curves[chart->curve_count++];
    const double bulk = hashin_shtrikman(&common->solid, MEAN_BULK, fraction).upper,
                 shear = hashin_shtrikman(&common->solid, MEAN_SHEAR, fraction).upper;
    curve->is_outermost = fraction == 1;
    (void)snprintf(curve->label, sizeof curve->label, fraction < 1 ? "%.3g %%" : "%.3g %% solid", 100 * fraction);
    for (int p = 0; p < CURVE_POINTS; p++) {
        /* Poisson's ratio changes fastest where a modulus is small. */
        const double share = pow(1 - fabs((double)p / CORNER - 1), 2);
        place_moduli(curve->at[p], common,
                     material_from_bulk_shear(&common->solid, p < CORNER ? share * bulk : bulk,
                                              p < CORNER ? shear : share * shear));
    }
}

#define JUDGED " The figures are those of the part, or of a grey design's 0/1 cell."
#define TARGETS "A mark is a target, and its line ends at what was achieved." JUDGED

static void show_moduli(struct chart *chart, const struct common *common)
{
    static const double usual[] = {0.1, 0.2, 0.4, 0.6, 0.8};
    chart->axes[0] = common->by_bulk_shear ? "bulk modulus K" : "Poisson's ratio";
    chart->axes[1] = common->by_bulk_shear ? "shear modulus G" : "Young's modulus E";
    chart->low[0] = common->by_bulk_shear ? 0 : NAN;
    chart->caption = TARGETS " No bounds are drawn, since the designs do not share one solid.";
    if (common->solids_differ || common->solid.dim == 0)
        return;
    chart->caption = TARGETS " The blue lines are the Hashin-Shtrikman upper bounds at the volume fractions beside "
                             "them. Where the map is grey, no cell of this solid exists.";
    const bool is_prescribed = common->fraction_count > 0 && common->fraction_count <= MOST_FRACTIONS;
    add_elastic_bound(chart, common, 1);
    for (int f = 0; f < (is_prescribed ? common->fraction_count : (int)(sizeof usual / sizeof usual[0])); f++) {
        add_elastic_bound(chart, common, is_prescribed ? common->fractions[f] : usual[f]);
        const double *corner = chart->curves[chart->curve_count - 1].at[CURVE_POINTS / 2];
        for (int a = !common->by_bulk_shear; a < 2 && is_prescribed; a++)
            chart->high[a] = fmax(chart->high[a], 1.1 * corner[a]);
    }
    if (!common->by_bulk_shear) {
        chart->low[0] = -1;
        chart->high[0] = common->solid.plane == PLANE_STRESS ? 1 : 0.5;
    }
}

static double mean_diagonal(const json_t *matrix)
{
    double sum = 0;
    for (size_t i = 0; i < json_array_size(matrix); i++) {
        const json_t *entry = json_array_get(json_array_get(matrix, i), i);
        sum += json_is_number(entry) ? json_number_value(entry) : NAN;
    }
    return json_array_size(matrix) > 0 ? sum / (double)json_array_size(matrix) : NAN;
}

static void show_conduction(struct chart *chart, const struct common *common, const json_t *designs)
{
    chart->axes[0] = "volume fraction";
    chart->axes[1] = "mean conductivity";
    chart->low[0] = 0;
    chart->caption = common->solids_differ ? TARGETS : TARGETS " The blue line is the Hashin-Shtrikman upper bound.";
    for (size_t d = 0; d < chart->mark_count; d++) {
        const json_t *design = json_array_get(designs, d);
        struct chart_mark *mark = &chart->marks[d];
        mark->at[0] = mark->reached[0] = report_number(judged(design), "volume_fraction");
        mark->reached[1] = mean_diagonal(report_member(judged(design), "conductivity"));
        const double target = mean_diagonal(report_member(design, "target.conductivity"));
        mark->at[1] = isnan(target) ? mark->reached[1] : target; /* it may have free entries */
    }
    chart->curve_count = common->solids_differ ? 0 : 1;
    for (int p = 0; p < CURVE_POINTS && chart->curve_count > 0; p++) {
        double *at = chart->curves[0].at[p];
        at[0] = p / (CURVE_POINTS - 1.0);
        at[1] = hashin_shtrikman(&common->solid, MEAN_CONDUCTIVITY, at[0]).upper;
    }
}

/* The number of keys if there is none. */
static size_t first_numeric_key(const json_t *keys, const json_t *designs)
{
    for (size_t k = 0; k < json_array_size(keys); k++) {
        const json_t *first = entry_value(json_array_get(designs, 0), keys, k);
        bool is_numeric = true, varies = false;
        for (size_t d = 0; d < json_array_size(designs); d++) {
            const json_t *value = entry_value(json_array_get(designs, d), keys, k);
            is_numeric &= json_is_number(value);
            varies |= !json_equal(value, first);
        }
        if (is_numeric && varies)
            return k;
    }
    return json_array_size(keys);
}

/* `maximum` names what was maximised. Without one, the figure is the error. */
static void show_figure(struct chart *chart, const char *maximum, const json_t *keys, const json_t *designs)
{
    const size_t key = first_numeric_key(keys, designs);
    const char *name = json_string_value(json_array_get(keys, key));
    chart->axes[0] = name ? name : "volume fraction";
    chart->axes[1] = maximum ? maximum : "error, in %";
    chart->caption = maximum ? "A mark is a design, and a blue dash its Hashin-Shtrikman bound, if it has one." JUDGED
                             : "A mark is a design, and a blue dash is target.tolerance." JUDGED;
    for (size_t d = 0; d < chart->mark_count; d++) {
        const json_t *design = json_array_get(designs, d), *cell = judged(design);
        struct chart_mark *mark = &chart->marks[d];
        mark->at[0] = name ? json_number_value(entry_value(design, keys, key)) : report_number(cell, "volume_fraction");
        mark->at[1] = maximum ? report_number(cell, "maximized.value") : 100 * report_number(cell, "target_error");
        mark->bound =
            maximum ? report_number(cell, "maximized.bound") : 100 * report_number(design, "target_tolerance");
        mark->reached[0] = mark->reached[1] = NAN;
    }
}

static void choose(struct chart *chart, const struct common *common, const json_t *keys, const json_t *designs)
{
    const char *maximum = NULL;
    bool conducts = false;
    for (size_t d = 0; d < chart->mark_count; d++) {
        const json_t *design = json_array_get(designs, d);
        const char *name = entry_string(design, "maximized.name");
        if (name)
            maximum = !maximum || strcmp(maximum, name) == 0 ? name : "what was maximised";
        conducts |= report_member(design, "target.conductivity") != NULL;
    }
    /* Designs for one target, as of several seeds, would hide each other in the plane of the moduli. */
    if (!common->has_other_targets && (common->targets_differ || chart->mark_count == 1))
        show_moduli(chart, common);
    else if (conducts && !maximum)
        show_conduction(chart, common, designs);
    else
        show_figure(chart, maximum, keys, designs);
}

int sweep_chart(struct chart *chart, const struct settings *base, const json_t *keys, const json_t *designs)
{
    struct common common = {0};
    double first[2] = {NAN, NAN};
    chart->marks = calloc(json_array_size(designs) + 1, sizeof *chart->marks);
    if (!chart->marks)
        return fail_memory();
    chart->mark_count = json_array_size(designs);
    chart->low[0] = chart->high[0] = chart->high[1] = NAN;
    for (size_t d = 0; d < chart->mark_count; d++) {
        const json_t *design = json_array_get(designs, d);
        struct chart_mark *mark = &chart->marks[d];
        struct settings own = *base;
        *mark = (struct chart_mark){
            json_integer_value(report_member(design, "number")), outcome_of(design), {NAN, NAN}, {NAN, NAN}, NAN};
        if (lay_over(&own, keys, design))
            place_target(mark, &common, &own, design);
        for (int a = 0; a < 2; a++) {
            first[a] = isnan(first[a]) ? mark->at[a] : first[a];
            common.targets_differ |= islessgreater(mark->at[a], first[a]);
        }
    }
    choose(chart, &common, keys, designs);
    return STARCELL_OK;
}
