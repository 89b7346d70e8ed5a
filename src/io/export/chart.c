#include "io/export/chart.h"

#include "io/export/page_text.h"

enum { WIDTH = 720, HEIGHT = 420, MOST_TICKS = 10, MOST_NUMBERED = 100 };

static const struct {
    const char *style, *name, *path;
} shapes[OUTCOMES] = {{"met", "met", "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0"},
                      {"done", "done", "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z"},
                      {"missed", "missed", "m0-6l5.5 10h-11z"},
                      {"failed", "failed", "m-5-5l10 10m0-10l-10 10"},
                      {"stopped", "stopped", "m-4-4h8v8h-8z"},
                      {"waiting", "not started", "m-4 0h8m-4-4v8"}};

struct axis {
    double low, high;
};

static bool is_point(const double at[2])
{
    return isfinite(at[0]) && isfinite(at[1]);
}

static struct axis widened(struct axis axis, double value)
{
    return isfinite(value) ? (struct axis){fmin(axis.low, value), fmax(axis.high, value)} : axis;
}

static struct axis fit_axis(const struct chart *chart, int a)
{
    struct axis axis = {NAN, NAN};
    for (const struct chart_mark *mark = chart->marks; mark < chart->marks + chart->mark_count; mark++)
        if (is_point(mark->at))
            axis = widened(widened(widened(axis, mark->at[a]), mark->reached[a]), a == 1 ? mark->bound : NAN);
    const double size = fmax(fabs(axis.low), fabs(axis.high));
    const double margin = size > 0 ? 0.08 * fmax(axis.high - axis.low, 0.01 * size) : 1;
    /* A margin takes no axis beyond the end that the chart gives it. */
    axis = (struct axis){axis.low >= chart->low[a] ? chart->low[a] : axis.low - margin, axis.high + margin};
    return widened(widened(axis, chart->low[a]), chart->high[a]);
}

/* Far points are held to numbers that a browser can draw. */
static double pixel(const struct axis axes[2], int a, double value)
{
    const double share = fmax(-1e3, fmin(1e3, (value - axes[a].low) / (axes[a].high - axes[a].low)));
    return a == 0 ? WIDTH * share : HEIGHT * (1 - share);
}

static void print_ticks(struct sink *sink, const struct axis axes[2], int a)
{
    const double least = (axes[a].high - axes[a].low) / MOST_TICKS, decade = pow(10, floor(log10(least)));
    const double step = decade * (least > 5 * decade ? 10 : least > 2 * decade ? 5 : 2);
    for (int tick = 0; tick <= MOST_TICKS; tick++) {
        const double value = (ceil(axes[a].low / step) + tick) * step, at = pixel(axes, a, value);
        if (!(value <= axes[a].high))
            break;
        sink_print(sink,
                   a == 0 ? "<path class=\"grid\" opacity=\".5\" d=\"M%.1f 0V%d\"/>"
                            "<text x=\"%.1f\" y=\"440\" text-anchor=\"middle\">%g</text>\n"
                          : "<path class=\"grid\" opacity=\".5\" d=\"M0 %.1fH%d\"/>"
                            "<text x=\"-8\" y=\"%.1f\" dy=\"4\" text-anchor=\"end\">%g</text>\n",
                   at, a == 0 ? HEIGHT : WIDTH, at, value);
    }
}

/* The label goes to the curve's peak, or to where it first leaves the view. */
static void print_curve(struct sink *sink, const struct axis axes[2], const struct chart_curve *curve)
{
    double label[2] = {NAN, HEIGHT};
    char command = 'M';
    bool has_left = false;
    sink_print(sink, "<path class=\"bound\"%s d=\"", curve->is_outermost ? " style=\"fill:#0001;stroke-width:2\"" : "");
    for (int p = 0; p < CURVE_POINTS; p++) {
        const double x = pixel(axes, 0, curve->at[p][0]), y = pixel(axes, 1, curve->at[p][1]);
        if (!is_point(curve->at[p]))
            continue;
        sink_print(sink, "%c%.1f %.1f", command, x, y);
        command = 'L';
        has_left |= y < 0 && !isnan(label[0]);
        if (!has_left && x >= 0 && x <= WIDTH && y >= 0 && y <= label[1]) {
            label[0] = x;
            label[1] = y;
        }
    }
    sink_print(sink, "%s\"/>\n", curve->is_outermost ? "V1e6H1e6V-1e6H-1e6z" : "");
    if (!isnan(label[0]))
        sink_print(sink, "<text class=\"label\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                   fmax(40, label[0] - 8), fmax(14, label[1] - 3), curve->label);
}

static void print_mark(struct sink *sink, const struct axis axes[2], const struct chart_mark *mark, bool is_numbered)
{
    const double x = pixel(axes, 0, mark->at[0]), y = pixel(axes, 1, mark->at[1]);
    if (isfinite(mark->bound))
        sink_print(sink, "<path class=\"bound\" d=\"M%.1f %.1fh24\"/>", x - 12, pixel(axes, 1, mark->bound));
    sink_print(sink, "<path class=\"mark %s\" d=\"M%.1f %.1f%s", shapes[mark->outcome].style, x, y,
               shapes[mark->outcome].path);
    if (is_point(mark->reached))
        sink_print(sink, "M%.1f %.1fL%.1f %.1fm-1-1h2v2h-2z", x, y, pixel(axes, 0, mark->reached[0]),
                   pixel(axes, 1, mark->reached[1]));
    sink_print(sink, "\"><title>design %ld at (%.4g, %.4g): %s</title></path>\n", mark->number, mark->at[0],
               mark->at[1], shapes[mark->outcome].name);
    if (is_numbered)
        sink_print(sink, "<text class=\"number\" x=\"%.1f\" y=\"%.1f\">%ld</text>\n", x + 7, y - 5, mark->number);
}

static void print_plot(struct sink *sink, const struct chart *chart)
{
    const struct axis axes[2] = {fit_axis(chart, 0), fit_axis(chart, 1)};
    sink_print(sink, "<svg width=\"830\" height=\"505\" viewBox=\"-80 -35 830 505\" role=\"img\">\n"
                     "<text x=\"360\" y=\"462\" text-anchor=\"middle\">");
    print_text(sink, chart->axes[0]);
    sink_print(sink, "</text><text x=\"-60\" y=\"-16\">");
    print_text(sink, chart->axes[1]);
    sink_print(sink, "</text>\n<rect class=\"grid\" width=\"%d\" height=\"%d\"/>\n", WIDTH, HEIGHT);
    print_ticks(sink, axes, 0);
    print_ticks(sink, axes, 1);
    /* An inner picture clips the curves. */
    sink_print(sink, "<svg width=\"%d\" height=\"%d\">\n", WIDTH, HEIGHT);
    for (int c = 0; c < chart->curve_count; c++)
        print_curve(sink, axes, &chart->curves[c]);
    sink_print(sink, "</svg>\n");
    for (size_t m = 0; m < chart->mark_count; m++)
        if (is_point(chart->marks[m].at))
            print_mark(sink, axes, &chart->marks[m], chart->mark_count <= MOST_NUMBERED);
    sink_print(sink, "</svg>\n");
}

void chart_print(struct sink *sink, const struct chart *chart)
{
    size_t placed = 0;
    for (size_t m = 0; m < chart->mark_count; m++)
        placed += is_point(chart->marks[m].at);
    if (placed > 0)
        print_plot(sink, chart);
    sink_print(sink, "<p>");
    print_text(sink, placed > 0 ? chart->caption : "No design has numbers to plot.");
    if (placed > 0 && placed < chart->mark_count)
        sink_print(sink, " The map leaves out %zu of the designs, for want of numbers.", chart->mark_count - placed);
    sink_print(sink, "</p>\n");
}

void chart_print_outcome(struct sink *sink, enum outcome outcome)
{
    sink_print(sink,
               "<b class=\"%s\"><svg width=\"14\" height=\"12\"><path class=\"mark %s\" d=\"M7 7%s\"/></svg> %s</b>",
               shapes[outcome].style, shapes[outcome].style, shapes[outcome].path, shapes[outcome].name);
}
