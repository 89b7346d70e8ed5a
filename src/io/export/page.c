#include "io/export/page.h"

#include "base/error.h"
#include "io/export/colours.h"
#include "io/export/page_strength.h"
#include "io/export/page_text.h"
#include "io/export/plots.h"

#include <math.h>

static const char style[] =
    "body{font:15px/1.45 system-ui,sans-serif;color:#222;background:#fff;max-width:62em;margin:2em auto;padding:0 1em}"
    "h1,p{overflow-wrap:anywhere}h2{border-bottom:1px solid #ccc;margin-top:1.6em}"
    ".verdict{font-weight:600;padding:.6em 1em;border-left:.4em solid #2e7d32;background:#edf7ee}"
    ".warning{border-color:#c62828;background:#fdeeee}"
    ".row{display:flex;flex-wrap:wrap;gap:1em 2.5em;align-items:flex-start}"
    "figure{margin:0;max-width:min(100%,27em)}"
    "img{max-width:100%;max-height:27em;border:1px solid #ccc}svg{max-width:100%;height:auto}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}caption{text-align:left;font-weight:600}"
    "td,th{padding:.15em .6em;text-align:right}th:first-child{text-align:left}tr:nth-child(even){background:#f3f3f3}"
    "pre{background:#f3f3f3;padding:1em;white-space:pre-wrap;overflow-wrap:anywhere;columns:24em}"
    "svg text{font-size:13px;fill:#444}.grid{stroke:#ccc;fill:none}polyline,polygon{fill:none;stroke-width:2}"
    ".c0{stroke:#222;color:#222;stroke-dasharray:5 "
    "4}.c1{stroke:#2a6fbb;color:#2a6fbb}.c2{stroke:#c96a00;color:#c96a00}";

static const char *column_title(const struct page *page, int column)
{
    static const char *const titles[PAGE_COLUMNS] = {"target", "design as stored", "0/1 cell"};
    return column != COLUMN_SOLID ? titles[column]
           : page->is_part        ? "part"
           : page->phases         ? "composite"
                                  : titles[column];
}

static void print_verdict(struct sink *sink, const struct page *page)
{
    sink_print(sink, "<p class=\"verdict%s\">", page->verdict_holds && !page->is_unconverged ? "" : " warning");
    print_text(sink, page->verdict);
    sink_print(sink, "%s</p>\n", page->is_unconverged ? " The run that made it did not converge." : "");
}

void page_begin(struct sink *sink, const char *title, const char *more_style)
{
    sink_print(sink,
               "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width\">\n<style>%s%s</style>\n<title>",
               style, more_style);
    print_text(sink, title);
    sink_print(sink, "</title>\n</head>\n<body>\n<h1>");
    print_text(sink, title);
    sink_print(sink, "</h1>\n");
}

static void print_head(struct sink *sink, const struct page *page)
{
    page_begin(sink, page->name, "");
    if (page->verdict)
        print_verdict(sink, page);
    sink_print(sink, "<p>");
    print_text(sink, page->remark);
    sink_print(sink, "</p>\n");
}

static bool column_is_used(const struct page *page, int column)
{
    for (size_t r = 0; r < page->row_count; r++)
        if (!isnan(page->rows[r].values[column]))
            return true;
    return false;
}

static void print_overview(struct sink *sink, const struct page *page)
{
    sink_print(sink, "<div class=\"row\">\n<figure><img alt=\"the tiled cell\" src=\"data:image/png;base64,");
    sink_base64(sink, page->picture.bytes, page->picture.size);
    sink_print(sink, "\">");
    if (page->paint)
        page_print_legend(sink, page);
    sink_print(sink, "</figure>\n<table>\n<tr><th></th>");
    for (int column = 0; column < PAGE_COLUMNS; column++)
        if (column_is_used(page, column))
            sink_print(sink, "<th class=\"c%d\">%s</th>", column, column_title(page, column));
    for (size_t r = 0; r < page->row_count; r++) {
        sink_print(sink, "</tr>\n<tr><th>%s</th>", page->rows[r].name);
        for (int column = 0; column < PAGE_COLUMNS; column++)
            if (column_is_used(page, column))
                print_number(sink, page->rows[r].values[column]);
    }
    sink_print(sink, "</tr>\n</table>\n</div>\n");
}

static void print_phases(struct sink *sink, const struct page *page)
{
    sink_print(sink, "<h2>Phases</h2>\n<table>\n<tr><th>label</th><th>share</th><th>E</th><th>&nu;</th><th>&kappa;</"
                     "th><th>&alpha;</th></tr>\n");
    for (int p = 0; p < page->phases->count; p++) {
        const struct phase_material *phase = &page->phases->at[p];
        const double values[] = {page->shares->at[p], phase->young_modulus, phase->poisson_ratio, phase->conductivity,
                                 phase->thermal_expansion};
        if (page->paint)
            sink_print(sink, "<tr><th>%.15g</th>", phase->label);
        else if (phase_is_empty(phase))
            sink_print(sink, "<tr><th>&#9633; %.15g</th>", phase->label);
        else
            sink_print(sink, "<tr><th><span style=\"color:%s\">&#9632;</span> %.15g</th>",
                       colour_name(phase_colour(p)).text, phase->label);
        for (size_t v = 0; v < sizeof values / sizeof values[0]; v++)
            print_number(sink, values[v]);
        sink_print(sink, "</tr>\n");
    }
    sink_print(sink, "</table>\n");
}

static void print_directions(struct sink *sink, const struct page *page)
{
    sink_print(sink, "<h2>Young's modulus by direction</h2>\n<p>");
    for (int column = 0; column < PAGE_COLUMNS; column++)
        if (page->tensors[column].has_moduli)
            sink_print(sink, "<b class=\"c%d\">%s %s</b> &emsp;", column, column == COLUMN_TARGET ? "- -" : "&mdash;",
                       column_title(page, column));
    sink_print(sink, "</p>\n");
    for (int plane = 0; plane < (page->block->cell.dim == 3 ? PAGE_PLANES : 1); plane++)
        plot_directions(sink, page->tensors, plane);
}

static void print_stiffness(struct sink *sink, int size, const char *title, const struct voigt_matrix *stiffness)
{
    const double noise = 1e-9 * fmax(stiffness->at[0][0], stiffness->at[1][1]);
    sink_print(sink, "<table>\n<caption>%s</caption>\n", title);
    for (int a = 0; a < size; a++) {
        sink_print(sink, "<tr>");
        for (int b = 0; b < size; b++)
            print_number(sink, fabs(stiffness->at[a][b]) < noise ? 0 : stiffness->at[a][b]);
        sink_print(sink, "</tr>\n");
    }
    sink_print(sink, "</table>\n");
}

int page_write(const char *path, const struct page *page)
{
    const int dim = page->block->cell.dim;
    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    print_head(sink, page);
    print_overview(sink, page);
    if (page->phases)
        print_phases(sink, page);
    if (page->strength)
        page_print_strength(sink, page->strength);
    print_directions(sink, page);

    sink_print(sink, "<h2>Convergence</h2>\n");
    if (page->step_count > 0)
        plot_history(sink, page->objectives, page->step_count);
    else
        sink_print(sink, "<p>The file records no optimisation steps.</p>\n");

    sink_print(sink, "<h2>Stiffness</h2>\n<p>In the order %s, for engineering shear strain.</p>\n<div class=\"row\">\n",
               dim == 3 ? "11, 22, 33, 23, 13, 12" : "11, 22, 12");
    for (int column = 0; column < PAGE_COLUMNS; column++)
        if (page->tensors[column].present)
            print_stiffness(sink, strain_count(dim), column_title(page, column), &page->tensors[column].stiffness);
    sink_print(sink, "</div>\n<h2>Settings</h2>\n<pre>");
    print_text(sink, page->settings);
    sink_print(sink, "</pre>\n</body>\n</html>\n");
    return sink_finish(sink);
}
