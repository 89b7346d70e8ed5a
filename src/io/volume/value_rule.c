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

static int take_labels(struct value_rule *rule, const struct labels *labels, const struct scan_facts *scan)
{
    int missing = -1, found = 0;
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
