/* Many designs in a plane, beside the bounds, as inline SVG. */
#ifndef STARCELL_IO_EXPORT_CHART_H
#define STARCELL_IO_EXPORT_CHART_H

#include "io/export/sink.h"

#include <stdbool.h>

/* DONE is a sound design whose goal has no number to meet, such as a maximum. */
enum outcome { OUTCOME_MET, OUTCOME_DONE, OUTCOME_MISSED, OUTCOME_FAILED, OUTCOME_STOPPED, OUTCOME_WAITING, OUTCOMES };
enum { CURVE_POINTS = 129, CHART_CURVES = 9 };

/* Numbers that a design lacks are NAN. */
struct chart_mark {
    long number;
    enum outcome outcome;
    double at[2];
    double reached[2]; /* a line leads there */
    double bound;      /* a dash at this height */
};

struct chart_curve {
    char label[32];
    bool is_outermost; /* what lies above it is shaded */
    double at[CURVE_POINTS][2];
};

struct chart {
    const char *axes[2], *caption; /* may hold any bytes */
    double low[2], high[2];        /* NAN, or values that the axes reach in any case */
    struct chart_mark *marks;
    size_t mark_count;
    struct chart_curve curves[CHART_CURVES];
    int curve_count;
};

/* The page's style must have this. */
#define CHART_STYLE                                                                                                    \
    ".met,.done{color:#2e7d32}.missed{color:#b35c00}.failed{color:#c62828}.stopped,.waiting{color:#666}"               \
    ".mark{stroke:currentColor;stroke-width:1.6;fill:none}.mark.met,.mark.done{fill:currentColor}"                     \
    ".bound{stroke:#2a6fbb;stroke-width:1.2;fill:none}svg .label{fill:#2a6fbb}svg .number{font-size:10px}"

void chart_print(struct sink *sink, const struct chart *chart);
/* The outcome's shape and its name. */
void chart_print_outcome(struct sink *sink, enum outcome outcome);

#endif
