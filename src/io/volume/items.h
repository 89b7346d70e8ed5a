/* The items of NumPy's arrays, in a .npy file or in memory. */
#ifndef STARCELL_IO_VOLUME_ITEMS_H
#define STARCELL_IO_VOLUME_ITEMS_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_ITEM_SIZE = 16 };

struct item_type {
    char kind; /* b, i, u or f */
    size_t size;
    bool swapped; /* its byte order is not the host's */
};

/* Reads a name such as <f8. Returns where it ends, or NULL unless the type is real, integer or boolean. */
const char *item_type_parse(const char *text, struct item_type *type);
/* Items need not be aligned. */
double item_value(const unsigned char *bytes, struct item_type type);
/* The same for items that lie `stride` bytes apart. */
void items_convert(double *values, const unsigned char *bytes, ptrdiff_t stride, size_t count, struct item_type type);

#endif
