/* The values of an array or a scan as its file gives them, cropped and in the cell's axes. What they stand for is
 * decided elsewhere. Nothing here is collective. */
#ifndef STARCELL_IO_SCAN_SCAN_H
#define STARCELL_IO_SCAN_SCAN_H

#include "io/scan/census.h"
#include "io/scan/formats.h"

/* Half-open ranges along the first `axes` axes. An end of -1 is the file's. */
struct crop {
    int axes;
    int64_t first[3], end[3];
};

struct scan_request {
    const char *array; /* may be NULL */
    struct crop crop;
    struct raw_header raw; /* with 0 axes unless the file has no header */
    double most_bytes;     /* that the voxels may fill as doubles; 0 for no limit */
    int sharers;           /* the processes that each want a share of the planes; 0 counts as 1 */
    double window_bytes;   /* 0 chooses them by that share */
};

struct scan_facts {
    const struct reader *stored;
    struct grid grid; /* its lengths are 1 unless the file has a spacing */
    bool has_spacing;
    bool spacing_is_guessed; /* along some axis */
    struct crop crop;        /* along each axis of the uncropped cell */
    int crop_axis[3];        /* where each axis of the cell is among those */
    char axes[160];          /* how the file's order maps to the axes, in words */
    struct census census;
};

struct scan;

/* Whether the file's format is one of a scan. */
bool scan_recognize(const struct input *input, enum input_format format);
/* These two read all values once. `path` may be a folder. The array must outlive the scan. */
int scan_open(struct scan **scan, const char *path, const struct scan_request *request);
int scan_open_array(struct scan **scan, const struct starcell_array *array, const struct scan_request *request);
/* NULL is allowed. */
void scan_close(struct scan *scan);

const struct scan_facts *scan_facts(const struct scan *scan);
/* Gives the value of each bit pattern of the stored type. */
void scan_fill_table(const struct scan *scan, double *table);
/* Reads planes [first, first + count) in C order: their values, or what a table has for their bit patterns. */
int scan_read(struct scan *scan, const double *table, double *values, int first, int count);

#endif
