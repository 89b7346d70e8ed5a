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

#endif
