#include "io/volume/value_rule.h"

#include <math.h>

static const double ROUNDING = 1e-6; /* a few units in the last place of a float32 */

void describe_values(struct text *text, const struct census *census)
{
    enum { MOST_LISTED = 8 };
    if (census->count > MOST_LISTED) {
        text_add(text, "values from %.9g to %.9g", census->low, census->high);
        return;
    }
    text_add(text, "%s", census->count == 1 ? "only the value" : "the values");
    for (int v = 0; v < census->count; v++)
        text_add(text, "%s %.9g", v == 0 ? "" : v + 1 < census->count ? "," : " and", census->values[v]);
}

static bool may_occur(const struct census *census, double value)
{
    for (int v = 0; v < census->count; v++)
        if (census->values[v] == value)
            return true;
    return census->count > MAX_DISTINCT_VALUES && value >= census->low && value <= census->high;
}

/* A number as it was typed is rarely the very one that rounding or a calibration makes of an item. */
static double as_stored(const struct reader *stored, double value)
{
    const double item = (value - stored->offset) / stored->slope;
    if (stored->type.kind == 'f')
        return calibrated(stored->type.size == sizeof(float) ? (float)item : item, stored->offset, stored->slope);
    return fabs(item - round(item)) < 0.01 ? calibrated(round(item), stored->offset, stored->slope) : value;
}

static int check_colours(const struct scan_facts *scan)
{
    if (scan->stored->findings & FOUND_MERGED_COLOURS)
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s has different colours with the same mean, which would count as one label. Take the numbers of "
                    "a PNG's palette with --array index, or one channel with --array red, green or blue",
                    scan->stored->name);
    return STARCELL_OK;
}

static int take_labels(struct value_rule *rule, const struct labels *labels, const struct scan_facts *scan)
{
    int missing = -1, found = 0;
    TRY(check_colours(scan));
    rule->is_mask = true;
    rule->solid = *labels;
    for (int l = labels->count - 1; l >= 0; l--) {
        rule->solid.at[l] = as_stored(scan->stored, labels->at[l]);
        if (may_occur(&scan->census, rule->solid.at[l]))
            found++;
        else
            missing = l;
    }
    if (missing < 0)
        return STARCELL_OK;
    struct text message = {0};
    text_add(&message, "--label names %.9g, but %s holds ", labels->at[missing], scan->stored->name);
    describe_values(&message, &scan->census);
    if (found > 0)
        return text_to_notice(&message);
    text_to_error(&message);
    return STARCELL_ERR_ARGUMENT;
}

static bool is_mask(const struct scan_facts *scan)
{
    const struct census *census = &scan->census;
    const double low = census->low, high = census->high;
    if (census->count > 2 || census->has_nan)
        return false;
    if ((low == 0 || low == 1) && (high == 0 || high == 1))
        return true;
    /* The mean of whole colours need not be whole. */
    const bool whole = scan->stored->white > 1 || (isfinite(high - low) && low == floor(low) && high == floor(high));
    return scan->stored->kind != SCAN_ARRAY && census->count == 2 && whole;
}

int value_rule_choose(struct value_rule *rule, enum design_values values, const struct labels *labels,
                      const struct scan_facts *scan)
{
    *rule = (struct value_rule){.gives_density = values == VALUES_DENSITY, .white = 1};
    if (!scan || values == VALUES_FINITE)
        return STARCELL_OK;
    if (labels->count > 0)
        return take_labels(rule, labels, scan);
    rule->is_mask = is_mask(scan);
    if (rule->is_mask)
        rule->solid = (struct labels){1, {scan->census.count == 2 ? scan->census.high : 1}};
    /* A calibration gives the values a unit of their own. */
    else if (rule->gives_density && scan->stored->offset == 0 && scan->stored->slope == 1)
        rule->white = scan->stored->white;
    return STARCELL_OK;
}

static int find_label(const struct labels *labels, double value)
{
    int l = labels->count - 1;
    while (l >= 0 && labels->at[l] != value)
        l--;
    return l;
}

int value_rule_of_phases(struct value_rule *rule, const struct phases *phases, const struct scan_facts *scan)
{
    const struct census *census = &scan->census;
    *rule = (struct value_rule){.white = 1, .phases = phases, .of_phases.count = phases->count};
    for (int p = 0; p < phases->count; p++)
        rule->of_phases.at[p] = as_stored(scan->stored, phases->at[p].label);
    TRY(check_colours(scan));
    if (census->count > MAX_DISTINCT_VALUES)
        return fail(STARCELL_ERR_ARGUMENT,
                    "material.phases needs a scan of labels, but %s holds over %d different values, from %.9g to %.9g; "
                    "segment it first",
                    scan->stored->name, MAX_DISTINCT_VALUES, census->low, census->high);
    for (int v = 0; v < census->count; v++) {
        if (find_label(&rule->of_phases, census->values[v]) >= 0)
            continue;
        const bool is_float32 = scan->stored->type.kind == 'f' && scan->stored->type.size == sizeof(float);
        struct text message = {0};
        text_add(&message, "material.phases has no label %.*g, but %s holds ", is_float32 ? 9 : 17, census->values[v],
                 scan->stored->name);
        describe_values(&message, census);
        text_add(&message, "; list each, with a young_modulus of 0 for empty space");
        text_to_error(&message);
        return STARCELL_ERR_ARGUMENT;
    }
    return STARCELL_OK;
}

static void labels_to_codes(const struct value_rule *rule, double *values, size_t count)
{
    double label = NAN, code = 0;
    for (size_t v = 0; v < count; v++) {
        /* Neighbours mostly have the same. */
        if (values[v] != label) {
            const int phase = find_label(&rule->of_phases, label = values[v]);
            code = phase < 0 ? 0 : phase_code(phase, phase_is_empty(&rule->phases->at[phase]));
        }
        values[v] = code;
    }
}

static bool takes(const struct value_rule *rule, double value)
{
    return is_graded(rule) ? value >= -ROUNDING * rule->white && value <= (1 + ROUNDING) * rule->white
                           : isfinite(value);
}

bool value_rule_suits(const struct value_rule *rule, const struct census *census)
{
    return !census->has_nan && takes(rule, census->low) && takes(rule, census->high);
}

size_t value_rule_check(const struct value_rule *rule, const double *values, size_t count)
{
    size_t taken = 0;
    while (taken < count && takes(rule, values[taken]))
        taken++;
    return taken;
}

void value_rule_apply(const struct value_rule *rule, double *values, size_t count)
{
    if (rule->phases)
        labels_to_codes(rule, values, count);
    for (size_t v = 0; rule->is_mask && v < count; v++) {
        int matches = 0;
        for (int l = 0; l < rule->solid.count; l++)
            matches |= values[v] == rule->solid.at[l];
        values[v] = matches;
    }
    for (size_t v = 0; is_graded(rule) && v < count; v++) {
        const double density = rule->white == 1 ? values[v] : values[v] / rule->white;
        values[v] = density < 0 ? 0 : density > 1 ? 1 : density;
    }
}
