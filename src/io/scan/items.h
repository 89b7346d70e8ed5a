/* Numbers as files and arrays store them. */
#ifndef STARCELL_IO_SCAN_ITEMS_H
#define STARCELL_IO_SCAN_ITEMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MAX_ITEM_SIZE = 16, HOST_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

struct item_type {
    char kind; /* b, i, u or f */
    size_t size;
    bool swapped; /* its byte order is not the host's */
};

#define ITEM_DOUBLE ((struct item_type){'f', sizeof(double), false})

static inline bool item_types_equal(struct item_type a, struct item_type b)
{
    return a.kind == b.kind && a.size == b.size && a.swapped == b.swapped;
}

/* Reads a code such as <f8. Returns where it ends, or NULL unless the type is real, integer or boolean. */
const char *item_type_parse(const char *text, struct item_type *type);
/* Takes such a code or a name such as uint16. Without a byte order it is little-endian. */
bool item_type_of_numpy(const char *text, struct item_type *type);

struct named_type {
    const char *name; /* NULL ends a list */
    char kind;
    size_t size;
};

/* Letter case does not matter. */
bool item_type_find(const struct named_type *types, const char *name, bool big_endian, struct item_type *type);

/* Items need not be aligned. */
double item_value(const unsigned char *bytes, struct item_type type);
/* The same for items that lie `stride` bytes apart. */
void items_convert(double *values, const unsigned char *bytes, ptrdiff_t stride, size_t count, struct item_type type);

/* Items of 8 and 16 bits have so few bit patterns that a table serves for any function of them. */
enum { MAX_PATTERNS = 1 << 16 };

/* 0 for a wider type. */
static inline size_t item_patterns(struct item_type type)
{
    return type.size <= sizeof(uint16_t) ? (size_t)1 << 8 * type.size : 0;
}

static inline unsigned item_pattern(const unsigned char *bytes, size_t size)
{
    uint16_t pattern = *bytes;
    if (size == sizeof pattern)
        memcpy(&pattern, bytes, sizeof pattern);
    return pattern;
}

double pattern_value(unsigned pattern, struct item_type type);
/* As items_convert, with a value for each pattern. */
void items_look_up(double *values, const unsigned char *bytes, ptrdiff_t stride, size_t count, size_t size,
                   const double *table);

/* Reverses the bytes of each. */
void items_swap(unsigned char *bytes, size_t count, size_t size);

/* Reads `count` finite numbers with spaces between them, from the first `length` characters of a string. */
bool parse_number_list(const char *text, size_t length, int count, double *values);

#endif
