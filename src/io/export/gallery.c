#include "io/export/gallery.h"

#include "base/error.h"
#include "io/export/page.h"
#include "io/export/page_text.h"
#include "io/export/thumbnail.h"

#include <stdlib.h>

static const char style[] =
    CHART_STYLE ".cells{display:grid;grid-template-columns:repeat(auto-fill,160px);gap:1.2em .8em;overflow-x:auto;"
                "font-size:12px}.cells img{box-sizing:border-box;display:block}.cells p{margin:.2em 0}"
                "figcaption{white-space:pre-line;overflow-wrap:anywhere}summary{color:#666;cursor:pointer}";

static void print_counts(struct sink *sink, const struct chart *chart)
{
    size_t counts[OUTCOMES] = {0};
    for (size_t m = 0; m < chart->mark_count; m++)
        counts[chart->marks[m].outcome]++;
    sink_print(sink, "<p class=\"verdict%s\">",
               counts[OUTCOME_MET] + counts[OUTCOME_DONE] == chart->mark_count ? "" : " warning");
    for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++)
        if (counts[outcome] > 0) {
            chart_print_outcome(sink, outcome);
            sink_print(sink, ": %zu &emsp;", counts[outcome]);
        }
    sink_print(sink, "of %zu in all</p>\n", chart->mark_count);
}

static void print_paragraph(struct sink *sink, const char *text)
{
    if (!text)
        return;
    sink_print(sink, "<p>");
    print_text(sink, text);
    sink_print(sink, "</p>");
}

static void print_picture(struct sink *sink, const char *file, long number)
{
    struct picture picture;
    if (thumbnail_draw(&picture, file) == STARCELL_OK) {
        sink_print(sink, "<img alt=\"design %ld\" src=\"data:image/png;base64,", number);
        sink_base64(sink, picture.bytes, picture.size);
        sink_print(sink, "\">");
    } else {
        print_paragraph(sink, "No picture: the result cannot be read.");
    }
    free(picture.bytes);
}

static void print_tile(struct sink *sink, const struct gallery_tile *tile, const struct chart_mark *mark, bool is_drawn)
{
    sink_print(sink, "<figure>");
    if (is_drawn)
        print_picture(sink, tile->file, mark->number);
    sink_print(sink, "<figcaption>%ld ", mark->number);
    chart_print_outcome(sink, mark->outcome);
    print_paragraph(sink, tile->label);
    print_paragraph(sink, tile->problem);
    if (tile->verdict || tile->file || json_array_size(tile->notes) > 0) {
        sink_print(sink, "<details><summary>details</summary>");
        print_paragraph(sink, tile->verdict);
        for (size_t n = 0; n < json_array_size(tile->notes); n++)
            print_paragraph(sink, json_string_value(json_array_get(tile->notes, n)));
        print_paragraph(sink, tile->file);
        sink_print(sink, "</details>");
    }
    sink_print(sink, "</figcaption></figure>\n");
}

static void print_tiles(struct sink *sink, const struct gallery *gallery)
{
    size_t files = 0, passed = 0;
    for (size_t t = 0; t < gallery->chart.mark_count; t++)
        files += gallery->tiles[t].file != NULL;
    sink_print(sink, "<p>A picture shows two by two cells in 2D, and one cell in 3D.");
    if (files > GALLERY_PICTURES)
        sink_print(sink, " A page has at most %d pictures, spread evenly over its designs.", GALLERY_PICTURES);
    sink_print(sink, "</p>\n<div class=\"cells\"");
    if (gallery->columns > 0)
        sink_print(sink, " style=\"grid-template-columns:repeat(%zu,minmax(104px,160px))\"", gallery->columns);
    sink_print(sink, ">\n");
    for (size_t t = 0; t < gallery->chart.mark_count; t++) {
        const bool is_drawn = gallery->tiles[t].file && passed++ * GALLERY_PICTURES % files < GALLERY_PICTURES;
        print_tile(sink, &gallery->tiles[t], &gallery->chart.marks[t], is_drawn);
    }
    sink_print(sink, "</div>\n");
}

int gallery_write(const char *path, const struct gallery *gallery)
{
    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    page_begin(sink, gallery->title, style);
    print_counts(sink, &gallery->chart);
    sink_print(sink, "<h2>Map</h2>\n");
    chart_print(sink, &gallery->chart);
    sink_print(sink, "<h2>Cells</h2>\n");
    print_tiles(sink, gallery);
    sink_print(sink, "</body>\n</html>\n");
    return sink_finish(sink);
}
