/* What ImageJ, OME and tifffile write into a TIFF's description: which page is which, the spacing and a calibration. */
#ifndef STARCELL_IO_SCAN_TIFF_DESCRIPTION_H
#define STARCELL_IO_SCAN_TIFF_DESCRIPTION_H

#include "io/scan/reader.h"

/* The first two are those of struct layers. */
enum { SLICE = TIME_POINT + 1, PAGE_AXES };

struct page_order {
    int64_t count[PAGE_AXES], stride[PAGE_AXES]; /* a page's number is the sum of its indices times their strides */
    bool samples_are_slices;                     /* of a pixel, in the only page */
    struct array_names channels;                 /* empty unless all have names */
};

/* What the tags say, and the user. */
struct tiff_tags {
    const char *description;
    const char *wanted; /* the text of --array, or NULL */
    int64_t pages;
    int samples;          /* of a pixel */
    bool planar;          /* each sample has a plane of its own */
    double pixel_size[2]; /* 0 if there is no resolution */
};

/* Also gives the reader its spacing, its calibration and remarks. The order may name more pages than the file has. */
int tiff_describe(struct reader *reader, const struct tiff_tags *tags, struct page_order *order);

#endif
