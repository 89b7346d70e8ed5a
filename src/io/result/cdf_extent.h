/* How much of a classic or CDF-5 NetCDF file is really there. netCDF-C reads missing bytes as zeros, and does not tell
 * where a variable lies, so the header is walked here. */
#ifndef STARCELL_IO_RESULT_CDF_EXTENT_H
#define STARCELL_IO_RESULT_CDF_EXTENT_H

#include "base/input.h"

#include <stdbool.h>

struct cdf_extent {
    bool complete;          /* the file holds all that its header declares */
    uint64_t whole_records; /* at most as many as declared */
};

/* Refuses a header that is cut short or broken. */
int cdf_measure(const struct input *input, struct cdf_extent *extent);

struct cdf_header {
    unsigned char *bytes;
    size_t size, first_attribute; /* the offset of the first global one */
    uint64_t record_size;
};

/* The header at the start of a file that netCDF-C has made in memory. */
struct cdf_header cdf_header_of(unsigned char *image);

#endif
