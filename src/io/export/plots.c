#include "io/export/plots.h"

#include <float.h>
#include <math.h>

static double largest_modulus(const struct page_tensor tensors[PAGE_COLUMNS])
{
    double largest = 0;
    for (int column = 0; column < PAGE_COLUMNS; column++)
        for (int plane = 0; plane < PAGE_PLANES; plane++)
            for (int d = 0; d < PAGE_DIRECTIONS; d++)
                largest = fmax(largest, tensors[column].young[plane][d]);
    return largest;
}

void plot_directions(struct sink *sink, const struct page_tensor tensors[PAGE_COLUMNS], int plane)
{
    static const char *const axes[PAGE_PLANES] = {"xy", "xz", "yz"};
    const double radius = 120, largest = largest_modulus(tensors);
    sink_print(sink,
               "<svg width=\"300\" height=\"305\" viewBox=\"-150 -150 300 305\" role=\"img\">\n"
               "<circle class=\"grid\" r=\"120\"/><circle class=\"grid\" r=\"60\"/>"
               "<path class=\"grid\" d=\"M-126 0H126M0-126V126\"/>\n<text x=\"131\" y=\"4\">%c</text>"
               "<text x=\"-3\" y=\"-133\">%c</text><text y=\"146\" text-anchor=\"middle\">outer ring: %.4g</text>\n",
               axes[plane][0], axes[plane][1], largest);
    for (int column = PAGE_COLUMNS - 1; column >= 0; column--) {
        if (!tensors[column].has_moduli)
            continue;
        sink_print(sink, "<polygon class=\"c%d\" points=\"", column);
        for (int d = 0; d < PAGE_DIRECTIONS; d++) {
            /* fmax turns an undefined modulus, where the cell gives way freely, into 0. */
            const double r = fmax(0, radius * tensors[column].young[plane][d] / largest);
            const double angle = 2 * M_PI * d / PAGE_DIRECTIONS;
            sink_print(sink, "%.1f,%.1f ", r * cos(angle), -r * sin(angle));
        }
        sink_print(sink, "\"/>\n");
    }
    sink_print(sink, "</svg>\n");
}

void plot_history(struct sink *sink, const double *objectives, size_t count)
{
    enum { WIDTH = 600, HEIGHT = 240, TICKS = 4 };
    double low = DBL_MAX_10_EXP, high = DBL_MIN_10_EXP;
    for (size_t s = 0; s < count; s++)
        if (objectives[s] > 0 && isfinite(objectives[s])) {
            low = fmin(low, log10(objectives[s]));
            high = fmax(high, log10(objectives[s]));
        }
    high = fmax(high, low + 0.01);
    sink_print(sink, "<svg width=\"720\" height=\"320\" viewBox=\"-80 -30 720 320\" role=\"img\">\n"
                     "<text x=\"-70\" y=\"-16\">objective (logarithmic)</text>"
                     "<text x=\"300\" y=\"282\" text-anchor=\"middle\">accepted step</text>\n");
    const double per_step = WIDTH / fmax(1, (double)count - 1);
    for (int tick = 0; tick <= TICKS; tick++) {
        const int y = HEIGHT * tick / TICKS;
        const size_t step = (count - 1) * tick / TICKS;
        sink_print(sink,
                   "<path class=\"grid\" d=\"M0 %dH%d\"/><text x=\"-8\" y=\"%d\" text-anchor=\"end\">%.3g</text>"
                   "<text x=\"%.1f\" y=\"260\" text-anchor=\"middle\">%zu</text>\n",
                   y, WIDTH, y + 4, pow(10, high - (high - low) * tick / TICKS), (double)step * per_step, step + 1);
    }
    sink_print(sink, "<polyline class=\"c%d\" points=\"", COLUMN_DESIGN);
    for (size_t s = 0; s < count; s++)
        if (objectives[s] > 0 && isfinite(objectives[s]))
            sink_print(sink, "%.1f,%.1f ", (double)s * per_step, HEIGHT * (high - log10(objectives[s])) / (high - low));
    sink_print(sink, "\"/>\n</svg>\n");
}
