/* What one pass through a scan finds out about its values. */
#ifndef STARCELL_IO_SCAN_CENSUS_H
#define STARCELL_IO_SCAN_CENSUS_H

#include "base/grid.h"
#include "io/scan/patch.h"

enum { MAX_DISTINCT_VALUES = 256 };

/* Evenly spread lines of voxels along one axis: so few that looking at them costs nothing beside the solves. */
struct lines {
    int counts[3];  /* of samples along each axis; along their own, all voxels */
    double *values; /* line by line, with the lower of the other two axes slowest */
};

struct census {
    struct grid grid;
    double low, high; /* without NaN */
    bool has_nan;
    int count;                              /* of distinct values; one more than the most stands for any more */
    double values[MAX_DISTINCT_VALUES + 1]; /* ascending */
    struct lines lines[3];
    struct item_type type;
    unsigned char *seen; /* for each of its bit patterns, if it has few */
};

/* Release the census also after a failure. */
int census_start(struct census *census, const struct grid *grid, struct item_type type);
/* The patch lies within the grid, and has that type unless that is double. */
void census_take(struct census *census, const struct patch *patch);

/* The value that an item stands for. Labels are compared with these, so all must round alike. */
static inline double calibrated(double item, double offset, double slope)
{
    return item * slope + offset;
}

/* Turns all that was found from items into values. */
void census_end(struct census *census, double offset, double slope);
void census_release(struct census *census);

static inline size_t lines_size(const struct lines *lines)
{
    return (size_t)lines->counts[0] * (size_t)lines->counts[1] * (size_t)lines->counts[2];
}

/* The two axes across one, in ascending order. */
static inline int axis_across(int axis, int which)
{
    return which + (which >= axis);
}

#endif
