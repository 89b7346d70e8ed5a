/* A box of voxels, and their items in memory. */
#ifndef STARCELL_IO_SCAN_PATCH_H
#define STARCELL_IO_SCAN_PATCH_H

#include "io/scan/items.h"

#include <stdint.h>

struct voxel_box {
    int64_t first[3], count[3];
};

struct patch {
    struct voxel_box box;
    const unsigned char *bytes; /* of the box's first voxel */
    ptrdiff_t strides[3];       /* in bytes */
    struct item_type type;
};

/* A patch lasts until `take` returns. */
struct patch_visitor {
    int (*take)(const struct patch *patch, void *closure);
    void *closure;
};

static inline int64_t box_end(const struct voxel_box *box, int axis)
{
    return box->first[axis] + box->count[axis];
}

static inline int64_t least_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Cuts a patch down to a box. Returns false if nothing is left. */
bool patch_clip(struct patch *patch, const struct voxel_box *box);
/* Writes what the patch holds of a box into that box's values, which are in C order. `table` is NULL, or has a
 * value for each bit pattern. */
void patch_convert(struct patch patch, const double *table, const struct voxel_box *box, double *values);

#endif
