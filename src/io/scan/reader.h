/* What every format's reader gives: the stored items, and what the file says of them. A reader knows nothing of crops,
 * densities or the cell's axes. */
#ifndef STARCELL_IO_SCAN_READER_H
#define STARCELL_IO_SCAN_READER_H

#include "base/text.h"
#include "io/scan/patch.h"

#include <limits.h>

enum { ARRAY_NAME_SIZE = 256, UNIT_SIZE = 32, MAX_ARRAYS = 256 };

enum scan_kind {
    SCAN_ARRAY,  /* of NumPy, in a file or in memory */
    SCAN_VOLUME, /* of a format that names its axes or is made for scans */
    SCAN_PICTURE
};

/* What only the pixels tell. */
enum { FOUND_COLOURS = 1, FOUND_SHAPE_IN_ALPHA = 2, FOUND_OPAQUE_BLANK = 4, FOUND_MERGED_COLOURS = 8 };

/* The axes are those of the storage. A picture's are its columns, its rows from the top, and its slices. */
struct reader {
    char name[PATH_MAX];
    enum scan_kind kind;
    int axes;                    /* as the file has them, up to 3 */
    int64_t shape[3];            /* 1 along further axes */
    struct item_type type;       /* that of every patch, unless it is double */
    bool reads_planes;           /* a range along the first axis costs only its share of the whole */
    bool reversed[3];            /* the cell's axis runs against this one */
    bool transposed;             /* the cell's x runs along the second axis */
    double offset, slope;        /* a value is offset + slope * item */
    double white;                /* the value that stands for a density of 1 */
    double spacing[3];           /* 0 where the file gives none */
    bool spacing_is_guessed;     /* between slices */
    double described_slices;     /* of a scan that may have further files; else 0 */
    char unit[UNIT_SIZE];        /* of the spacing; may be empty */
    char array[ARRAY_NAME_SIZE]; /* the array or channel that was chosen; empty if there was no choice */
    struct text remarks;         /* a line each, to follow the name */
    unsigned findings;           /* of its visits */

    /* Hands out patches that cover the box once, and may reach beyond it. */
    int (*visit)(struct reader *reader, const struct voxel_box *box, struct patch_visitor visitor);
    void (*release)(struct reader *reader); /* may be NULL */
};

/* Allocates `size` zeroed bytes that begin with a reader. A format's open function does this first, and its caller
 * closes the reader also after a failure. */
int reader_create(struct reader **reader, size_t size, const char *name, enum scan_kind kind);
/* NULL is allowed. */
void reader_close(struct reader *reader);

/* Of more than three axes, those with one voxel are dropped. `kept` may be NULL, or gets the index of each other. */
int reader_set_shape(struct reader *reader, int axes, const uint64_t *shape, int kept[3]);
/* Refuses a spacing that is not positive, along an axis of several voxels. */
int reader_set_spacing(struct reader *reader, int axis, double spacing);
void reader_remark(struct reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define fail_changed(reader) fail(STARCELL_ERR_FORMAT, "%s changed while it was read", (reader)->name)

/* Copies text from a file, with ? for control characters. */
void copy_printable(char *copy, size_t size, const char *text);

/* Whether --array asks for every page or picture as a slice. */
static inline bool wants_all(const char *wanted)
{
    return wanted && strcmp(wanted, "all") == 0;
}

struct array_names {
    int count;
    char at[MAX_ARRAYS][ARRAY_NAME_SIZE];
};

/* Returns false if the list is full. */
bool array_names_add(struct array_names *names, const char *name);
/* The index, or -1. `names` may be NULL. */
int array_names_find(const struct array_names *names, const char *wanted);
/* Chooses the `wanted` name, or if that is NULL the `usual` index, or if that is -1 the only name. `what` is a plural,
 * such as "arrays". */
int reader_choose_name(struct reader *reader, const char *what, const struct array_names *names, const char *wanted,
                       int usual, int *chosen);

/* What a file holds beside the axes of space. */
enum { CHANNEL, TIME_POINT };
struct layers {
    int64_t count[2], chosen[2];
};

/* Chooses by numbers from 0, or a channel by one of `names`, which may be NULL. */
int reader_choose_layer(struct reader *reader, struct layers *layers, const struct array_names *names,
                        const char *wanted);

#endif
