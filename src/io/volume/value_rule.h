/* The one step from stored values to densities or phases. */
#ifndef STARCELL_IO_VOLUME_VALUE_RULE_H
#define STARCELL_IO_VOLUME_VALUE_RULE_H

#include "io/scan/scan.h"
#include "physics/phases.h"

enum design_values {
    VALUES_DENSITY, /* in [0, 1]; an excess of the size of rounding is clipped, and a picture's white is 1 */
    VALUES_MASK,    /* 0 and 1 for a mask, and else as stored */
    VALUES_FINITE   /* as stored */
};

struct labels {
    int count;
    double at[MAX_DISTINCT_VALUES];
};

struct value_rule {
    bool is_mask;        /* every density is 0 or 1 */
    struct labels solid; /* the values that give 1; none unless it is a mask */
    bool gives_density;
    double white;
    const struct phases *phases; /* if the values are their labels; they then become codes, see phase_code */
    struct labels of_phases;     /* as stored */
};

/* Whether the values become densities anywhere from 0 to 1. */
static inline bool is_graded(const struct value_rule *rule)
{
    return rule->gives_density && !rule->is_mask;
}

/* `scan` is NULL for a result or a part. A mask is an array of only 0 and 1, a scan or picture of two whole values, or
 * whatever `labels` make one. Refuses labels of which the scan has none. */
int value_rule_choose(struct value_rule *rule, enum design_values values, const struct labels *labels,
                      const struct scan_facts *scan);
/* Refuses a scan with a value that no phase has as its label. The phases must outlive the rule. */
int value_rule_of_phases(struct value_rule *rule, const struct phases *phases, const struct scan_facts *scan);
/* Whether it takes all values of the scan. */
bool value_rule_suits(const struct value_rule *rule, const struct census *census);
/* The index of the first value that it does not take, or `count`. */
size_t value_rule_check(const struct value_rule *rule, const double *values, size_t count);
/* Works in place. */
void value_rule_apply(const struct value_rule *rule, double *values, size_t count);

/* Adds words such as "the values 0, 85 and 170", or "values from -1000 to 900". */
void describe_values(struct text *text, const struct census *census);

#endif
