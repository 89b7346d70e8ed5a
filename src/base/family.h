/* A family of parts: members at rising values of one key, and between them the blends of their level sets. */
#ifndef STARCELL_BASE_FAMILY_H
#define STARCELL_BASE_FAMILY_H

#include <math.h>
#include <stdbool.h>

struct family {
    const char *key;
    const double *values; /* rise strictly */
    int count;            /* at least 1 */
};

/* A value lies `share` of the way from one member to the next. At a member's own value both are that member. */
struct family_place {
    int lower, upper;
    double share;
};

/* The level set between those of two members. */
static inline double family_blend(double lower, double upper, double share)
{
    return (1 - share) * lower + share * upper;
}

static inline double family_lowest(const struct family *family)
{
    return family->values[0];
}

static inline double family_highest(const struct family *family)
{
    return family->values[family->count - 1];
}

/* The ends allow for a value that was rounded to float32, or to the seven digits of a message. False for NaN. */
static inline bool family_holds(const struct family *family, double value)
{
    const double low = family_lowest(family), high = family_highest(family), slack = 1e-6 * fmax(fabs(low), fabs(high));
    return value >= low - slack && value <= high + slack;
}

static inline double family_clamp(const struct family *family, double value)
{
    return fmin(fmax(value, family_lowest(family)), family_highest(family));
}

/* A value beyond the range is placed at its end. */
static inline struct family_place family_locate(const struct family *family, double value)
{
    const double *values = family->values;
    int lower = 0;
    while (lower + 1 < family->count && values[lower + 1] <= value)
        lower++;
    if (lower + 1 == family->count || value <= values[lower])
        return (struct family_place){lower, lower, 0};
    return (struct family_place){lower, lower + 1, (value - values[lower]) / (values[lower + 1] - values[lower])};
}

#endif
