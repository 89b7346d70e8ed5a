/* An array whose items follow each other in a file. Most formats are a header and such an array. */
#ifndef STARCELL_IO_SCAN_FLAT_H
#define STARCELL_IO_SCAN_FLAT_H

#include "io/scan/reader.h"
#include "io/scan/stream.h"

struct flat_reader {
    struct reader reader;
    struct source source;
    struct item_type type;     /* as the source gives it */
    int64_t first, strides[3]; /* in items */
    bool is_read_whole;        /* also for a box that ends early, since nothing else vouches for its shape */
};

/* As reader_create, for `size` bytes that begin with a flat reader. The source is the plain file `path`. */
int flat_create(struct reader **reader, size_t size, const char *path, enum scan_kind kind);

enum flat_order { FIRST_AXIS_FASTEST, LAST_AXIS_FASTEST };
/* Follows the shape, the coding and the packing. Channels are interleaved, and time points follow each other.
 * `layers` may be NULL. */
int flat_lay_out(struct flat_reader *flat, struct item_type type, enum flat_order order, const struct layers *layers);
/* Places plain data at the end of its file. */
int flat_align_with_end(struct flat_reader *flat);
/* Refuses a file that holds more than a line end after plain data: its header is wrong, and it would be misread. */
int flat_check_end(const struct flat_reader *flat);

#endif
