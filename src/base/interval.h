/* The numbers from `low` to `high`. Both are NAN where nothing is prescribed, and equal where one number is. */
#ifndef STARCELL_BASE_INTERVAL_H
#define STARCELL_BASE_INTERVAL_H

#include <math.h>
#include <stdbool.h>

struct interval {
    double low, high;
};

static inline struct interval interval_at(double value)
{
    return (struct interval){value, value};
}

static inline bool interval_is_free(struct interval interval)
{
    return isnan(interval.low);
}

static inline bool interval_is_point(struct interval interval)
{
    return interval.low == interval.high;
}

static inline double interval_middle(struct interval interval)
{
    return (interval.low + interval.high) / 2;
}

/* The nearest number that the interval allows. A free one allows all. */
static inline double interval_clamp(struct interval interval, double value)
{
    return fmin(fmax(value, interval.low), interval.high);
}

/* Positive above the interval, negative below it, and 0 within. */
static inline double interval_excess(struct interval interval, double value)
{
    return value - interval_clamp(interval, value);
}

#endif
