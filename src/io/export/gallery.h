/* Many designs as one HTML file without scripts or links: a chart, and a small picture of each. */
#ifndef STARCELL_IO_EXPORT_GALLERY_H
#define STARCELL_IO_EXPORT_GALLERY_H

#include "io/export/chart.h"

#include <jansson.h>

enum { GALLERY_PICTURES = 400 };

/* The texts may hold any bytes, and those that are const may be NULL. */
struct gallery_tile {
    char *label;
    const char *file, *problem, *verdict;
    const json_t *notes; /* a list of strings, or NULL */
};

struct gallery {
    char *title;
    struct chart chart;
    struct gallery_tile *tiles; /* one for each mark of the chart */
    size_t columns;             /* 0 for as many as fit */
};

/* A file that cannot be read only loses its picture. */
int gallery_write(const char *path, const struct gallery *gallery);

#endif
