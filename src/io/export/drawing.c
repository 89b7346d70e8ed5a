#include "io/export/drawing.h"

#include "base/error.h"
#include "base/path.h"
#include "geometry/outline.h"
#include "io/export/sink.h"

#include <math.h>

struct drawing {
    const struct dialect *dialect;
    struct sink *sink;
    double width, height;
    int digits;
    struct drawing_facts facts;
};

struct dialect {
    void (*begin)(const struct drawing *drawing);
    void (*add)(const struct drawing *drawing, const struct loop *loop);
    const char *ending;
};

/* Cutters follow thin strokes, and would engrave a fill. */
static void svg_begin(const struct drawing *drawing)
{
    const double width = drawing->width, height = drawing->height;
    struct sink *sink = drawing->sink;
    sink_print(sink, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" ");
    sink_print(sink, "width=\"%.9gmm\" height=\"%.9gmm\" viewBox=\"0 0 %.9g %.9g\">\n", width, height, width, height);
    sink_print(sink, "<path fill=\"none\" fill-rule=\"evenodd\" stroke=\"#ff0000\" stroke-width=\"0.025\" d=\"");
}

static void svg_add(const struct drawing *drawing, const struct loop *loop)
{
    for (size_t p = 0; p < loop->count; p++)
        sink_print(drawing->sink, "%c%.*f %.*f\n", p ? 'L' : 'M', drawing->digits, loop->points[p].at[0],
                   drawing->digits, drawing->height - loop->points[p].at[1]);
    sink_print(drawing->sink, "Z\n");
}

/* Release 12, which needs no tables and which every CAM program reads. A record is a group code and its value. */
static void dxf_begin(const struct drawing *drawing)
{
    struct sink *sink = drawing->sink;
    sink_print(sink, "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n4\n9\n$MEASUREMENT\n70\n1\n");
    sink_print(sink, "9\n$EXTMIN\n10\n0.0\n20\n0.0\n30\n0.0\n9\n$EXTMAX\n10\n%.*f\n20\n%.*f\n30\n0.0\n",
               drawing->digits, drawing->width, drawing->digits, drawing->height);
    sink_print(sink, "0\nENDSEC\n0\nSECTION\n2\nENTITIES\n");
}

static void dxf_add(const struct drawing *drawing, const struct loop *loop)
{
    sink_print(drawing->sink, "0\nPOLYLINE\n8\n0\n66\n1\n10\n0.0\n20\n0.0\n30\n0.0\n70\n1\n");
    for (size_t p = 0; p < loop->count; p++)
        sink_print(drawing->sink, "0\nVERTEX\n8\n0\n10\n%.*f\n20\n%.*f\n", drawing->digits, loop->points[p].at[0],
                   drawing->digits, loop->points[p].at[1]);
    sink_print(drawing->sink, "0\nSEQEND\n8\n0\n");
}

static const struct dialect SVG = {svg_begin, svg_add, "\"/>\n</svg>\n"},
                            DXF = {dxf_begin, dxf_add, "0\nENDSEC\n0\nEOF\n"};

static int add_loops(const struct outline *outline, void *closure)
{
    struct drawing *drawing = closure;
    for (const struct loop *loop = outline->loops; loop < outline->loops + outline->loop_count; loop++) {
        drawing->dialect->add(drawing, loop);
        drawing->facts.area += loop->area;
    }
    drawing->facts.points += outline->point_count;
    drawing->facts.loops += outline->loop_count;
    return sink_status(drawing->sink);
}

int drawing_write(const char *path, const struct body *body, struct drawing_facts *facts)
{
    struct drawing drawing = {.dialect = path_has_extension(path, ".svg") ? &SVG : &DXF,
                              .width = block_length(body->block, 0),
                              .height = block_length(body->block, 1)};
    /* Nine digits of the block's size tell all points apart. Not every reader takes exponents. */
    drawing.digits = (int)fmax(1, 8 - floor(log10(fmin(drawing.width, drawing.height))));
    TRY(sink_create(&drawing.sink, path));
    drawing.dialect->begin(&drawing);
    const int status = outline_trace(body, add_loops, &drawing);
    if (status != STARCELL_OK) {
        sink_discard(drawing.sink);
        return status;
    }
    *facts = drawing.facts;
    sink_print(drawing.sink, "%s", drawing.dialect->ending);
    return sink_finish(drawing.sink);
}
