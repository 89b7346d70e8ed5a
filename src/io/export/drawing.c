#include "io/export/drawing.h"

#include "base/error.h"
#include "io/export/sink.h"

#include <math.h>

/* Nine digits of the block's size tell all points apart. Not every reader takes exponents. */
static int decimals(const struct outline *outline)
{
    return (int)fmax(1, 8 - floor(log10(fmin(outline->size[0], outline->size[1]))));
}

/* Cutters follow thin strokes, and would engrave a fill. */
int svg_write(const char *path, const struct outline *outline)
{
    const double width = outline->size[0], height = outline->size[1];
    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    sink_print(sink, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" ");
    sink_print(sink, "width=\"%.9gmm\" height=\"%.9gmm\" viewBox=\"0 0 %.9g %.9g\">\n", width, height, width, height);
    sink_print(sink, "<path fill=\"none\" fill-rule=\"evenodd\" stroke=\"#ff0000\" stroke-width=\"0.025\" d=\"");
    const int digits = decimals(outline);
    for (const struct loop *loop = outline->loops; loop < outline->loops + outline->loop_count; loop++) {
        for (size_t p = 0; p < loop->count; p++)
            sink_print(sink, "%c%.*f %.*f\n", p ? 'L' : 'M', digits, loop->points[p].at[0], digits,
                       height - loop->points[p].at[1]);
        sink_print(sink, "Z\n");
    }
    sink_print(sink, "\"/>\n</svg>\n");
    return sink_finish(sink);
}

/* Release 12, which needs no tables and which every CAM program reads. A record is a group code and its value. */
int dxf_write(const char *path, const struct outline *outline)
{
    const int digits = decimals(outline);
    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    sink_print(sink, "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n4\n9\n$MEASUREMENT\n70\n1\n");
    sink_print(sink, "9\n$EXTMIN\n10\n0.0\n20\n0.0\n30\n0.0\n9\n$EXTMAX\n10\n%.*f\n20\n%.*f\n30\n0.0\n", digits,
               outline->size[0], digits, outline->size[1]);
    sink_print(sink, "0\nENDSEC\n0\nSECTION\n2\nENTITIES\n");
    for (const struct loop *loop = outline->loops; loop < outline->loops + outline->loop_count; loop++) {
        sink_print(sink, "0\nPOLYLINE\n8\n0\n66\n1\n10\n0.0\n20\n0.0\n30\n0.0\n70\n1\n");
        for (size_t p = 0; p < loop->count; p++)
            sink_print(sink, "0\nVERTEX\n8\n0\n10\n%.*f\n20\n%.*f\n", digits, loop->points[p].at[0], digits,
                       loop->points[p].at[1]);
        sink_print(sink, "0\nSEQEND\n8\n0\n");
    }
    sink_print(sink, "0\nENDSEC\n0\nEOF\n");
    return sink_finish(sink);
}
