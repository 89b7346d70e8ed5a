#include "io/result/cdf_extent.h"

#include "base/error.h"

#include <endian.h>
#include <inttypes.h>
#include <netcdf.h>
#include <string.h>
#include <sys/stat.h>

enum { MAGIC_SIZE = 4, WORD = 4, LONG_WORD = 8, DIMENSION_TAG = 10, VARIABLE_TAG = 11, ATTRIBUTE_TAG = 12 };

/* After a fault every read gives 0, so that loops end and one check suffices. */
struct walk {
    const struct input *input;
    const unsigned char *image; /* in place of `input`: netCDF-C's own work, and so whole */
    uint64_t offset, first_attribute;
    size_t count_size, offset_size;
    bool broken;
    uint64_t dimension_count;
    uint64_t lengths[NC_MAX_DIMS];
    uint64_t fixed_end, first_record_end, record_size, last_record_part;
    int record_variables;
};

static uint64_t sum(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static uint64_t product(uint64_t a, uint64_t b)
{
    return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

static uint64_t padded(uint64_t size)
{
    return sum(size, WORD - 1) / WORD * WORD;
}

static void require(struct walk *walk, bool condition)
{
    walk->broken = walk->broken || !condition;
}

static uint64_t read_number(struct walk *walk, size_t size)
{
    uint64_t big_endian = 0;
    char *place = (char *)&big_endian + LONG_WORD - size;
    if (walk->image)
        memcpy(place, walk->image + walk->offset, size);
    else
        require(walk, !walk->broken && input_read(walk->input, walk->offset, place, size) == STARCELL_OK);
    walk->offset = sum(walk->offset, size);
    return walk->broken ? 0 : be64toh(big_endian);
}

static uint64_t read_count(struct walk *walk)
{
    return read_number(walk, walk->count_size);
}

static void skip_name(struct walk *walk)
{
    const uint64_t length = read_count(walk);
    require(walk, length > 0 && length <= NC_MAX_NAME);
    walk->offset = sum(walk->offset, padded(length));
}

static uint64_t read_list_length(struct walk *walk, uint64_t tag)
{
    const uint64_t found = read_number(walk, WORD);
    const uint64_t length = read_count(walk);
    require(walk, found == tag || (found == 0 && length == 0));
    return length;
}

static uint64_t read_type_size(struct walk *walk)
{
    static const unsigned char sizes[] = {
        [NC_BYTE] = 1,  [NC_CHAR] = 1,   [NC_SHORT] = 2, [NC_INT] = 4,   [NC_FLOAT] = 4, [NC_DOUBLE] = 8,
        [NC_UBYTE] = 1, [NC_USHORT] = 2, [NC_UINT] = 4,  [NC_INT64] = 8, [NC_UINT64] = 8};
    const uint64_t type = read_number(walk, WORD);
    require(walk, type >= NC_BYTE && type <= NC_UINT64);
    return walk->broken ? 0 : sizes[type];
}

static void skip_attributes(struct walk *walk)
{
    for (uint64_t left = read_list_length(walk, ATTRIBUTE_TAG); left > 0 && !walk->broken; left--) {
        skip_name(walk);
        const uint64_t size = read_type_size(walk);
        const uint64_t count = read_count(walk);
        walk->offset = sum(walk->offset, padded(product(count, size)));
    }
}

static void read_dimensions(struct walk *walk)
{
    walk->dimension_count = read_list_length(walk, DIMENSION_TAG);
    require(walk, walk->dimension_count <= NC_MAX_DIMS);
    for (uint64_t d = 0; d < walk->dimension_count && !walk->broken; d++) {
        skip_name(walk);
        walk->lengths[d] = read_count(walk); /* 0 marks the record dimension */
        require(walk, walk->lengths[d] <= INT64_MAX);
    }
}

static void read_variable(struct walk *walk)
{
    skip_name(walk);
    bool in_records = false;
    uint64_t size = 1;
    const uint64_t axes = read_count(walk);
    require(walk, axes <= NC_MAX_VAR_DIMS);
    for (uint64_t axis = 0; axis < axes && !walk->broken; axis++) {
        const uint64_t dimension = read_count(walk);
        require(walk, dimension < walk->dimension_count);
        const uint64_t length = walk->broken ? 1 : walk->lengths[dimension];
        in_records = in_records || length == 0;
        size = product(size, length == 0 ? 1 : length);
    }
    skip_attributes(walk);
    size = product(size, read_type_size(walk));
    require(walk, size <= INT64_MAX);
    (void)read_count(walk); /* the size again, capped for large variables */
    const uint64_t end = sum(read_number(walk, walk->offset_size), size);
    uint64_t *last_end = in_records ? &walk->first_record_end : &walk->fixed_end;
    *last_end = end > *last_end ? end : *last_end;
    if (in_records) {
        walk->record_variables++;
        walk->record_size = sum(walk->record_size, padded(size));
        walk->last_record_part = size;
    }
}

/* Returns the number of records that the header declares. */
static uint64_t read_header(struct walk *walk)
{
    walk->offset = MAGIC_SIZE - 1;
    const uint64_t version = read_number(walk, 1);
    walk->count_size = version == 5 ? LONG_WORD : WORD;
    walk->offset_size = version == 1 ? WORD : LONG_WORD;
    const uint64_t declared = read_count(walk);
    read_dimensions(walk);
    walk->first_attribute = walk->offset + WORD + walk->count_size;
    skip_attributes(walk);
    for (uint64_t left = read_list_length(walk, VARIABLE_TAG); left > 0 && !walk->broken; left--)
        read_variable(walk);
    return declared;
}

struct cdf_header cdf_header_of(unsigned char *image)
{
    struct walk walk = {.image = image};
    (void)read_header(&walk);
    return (struct cdf_header){image, walk.offset, walk.first_attribute, walk.record_size};
}

int cdf_measure(const struct input *input, struct cdf_extent *extent)
{
    struct walk walk = {.input = input};
    const uint64_t declared = read_header(&walk);
    if (walk.broken)
        return fail(STARCELL_ERR_FORMAT,
                    "%s is truncated or damaged: its %" PRIu64 " bytes hold no whole NetCDF header", input->name,
                    input->size);

    /* A run may have appended and counted a record since the file was opened. */
    struct stat now;
    const uint64_t size = fstat(input->descriptor, &now) == 0 ? (uint64_t)now.st_size : input->size;
    const uint64_t stride = walk.record_variables == 1 ? walk.last_record_part : walk.record_size;
    uint64_t present = declared;
    if (walk.fixed_end > size || walk.first_record_end > size)
        present = 0;
    else if (stride > 0)
        present = 1 + (size - walk.first_record_end) / stride;
    extent->whole_records = present < declared ? present : declared;
    extent->complete = walk.fixed_end <= size && present >= declared;
    return STARCELL_OK;
}
