/* Text and numbers within a page. */
#ifndef STARCELL_IO_EXPORT_PAGE_TEXT_H
#define STARCELL_IO_EXPORT_PAGE_TEXT_H

#include "io/export/sink.h"

#include <math.h>
#include <string.h>

/* Whatever it holds, it stays text. */
static inline void print_text(struct sink *sink, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            sink_print(sink, "&#%d;", *text);
        else
            sink_write(sink, text, 1);
    }
}

/* As a cell of a table. */
static inline void print_number(struct sink *sink, double value)
{
    if (isfinite(value))
        sink_print(sink, "<td>%.4g</td>", value);
    else
        sink_print(sink, "<td>&ndash;</td>");
}

#endif
