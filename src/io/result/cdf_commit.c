#include "io/result/cdf_commit.h"

#include "base/error.h"
#include "base/text.h"

#include <endian.h>
#include <netcdf.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, WORD = 4, COUNT = 8 };

static uint64_t count_at(const struct cdf_header *header, size_t offset)
{
    uint64_t big_endian = 0;
    memcpy(&big_endian, header->bytes + offset, COUNT);
    return be64toh(big_endian);
}

static void put_count(struct cdf_header *header, size_t offset, uint64_t count)
{
    memcpy(header->bytes + offset, &(uint64_t){htobe64(count)}, COUNT);
}

void cdf_set_records(struct cdf_header *header, uint64_t records)
{
    put_count(header, WORD, records);
}

static int write_part(struct output *output, const struct cdf_header *header, size_t first, size_t end)
{
    return output_write_at(output, first, header->bytes + first, (end < header->size ? end : header->size) - first);
}

static int commit(struct output *output, const struct cdf_header *header, size_t size, bool to_disk)
{
    if (to_disk)
        TRY(output_sync(output));
    TRY(write_part(output, header, 0, size));
    return to_disk ? output_sync(output) : STARCELL_OK;
}

int cdf_update_header(struct output *output, const struct cdf_header *header, bool to_disk)
{
    for (size_t page = (header->size - 1) / PAGE; page > 0; page--)
        TRY(write_part(output, header, page * PAGE, (page + 1) * PAGE));
    return commit(output, header, PAGE, to_disk);
}

/* The header up to its attributes, and then a further one whose bytes cover the file up to the offset `end`. */
static struct cdf_header make_detour(const struct cdf_header *header, uint64_t end)
{
    static const char name[4 * WORD] = "starcell_padding";
    const size_t attributes = header->first_attribute, size = attributes + COUNT + sizeof name + WORD + COUNT;
    struct cdf_header detour = {.bytes = malloc(size), .size = size};
    if (!detour.bytes)
        return detour;
    memcpy(detour.bytes, header->bytes, attributes);
    put_count(&detour, attributes - COUNT, count_at(header, attributes - COUNT) + 1);
    put_count(&detour, attributes, sizeof name);
    memcpy(detour.bytes + attributes + COUNT, name, sizeof name);
    memcpy(detour.bytes + size - COUNT - WORD, &(uint32_t){htobe32(NC_BYTE)}, WORD);
    put_count(&detour, size - COUNT, end - size);
    return detour;
}

static int replace_behind(struct output *output, const struct cdf_header *header, const struct cdf_header *detour)
{
    TRY(commit(output, detour, detour->size, true));
    TRY(write_part(output, header, detour->size, header->size));
    return commit(output, header, detour->size, true);
}

/* A detour leads readers to a copy of the new attributes and variables, while the old ones are overwritten. */
int cdf_replace_header(struct output *output, const struct cdf_header *header, uint64_t first_record)
{
    const size_t attributes = header->first_attribute;
    TRY(output_write_at(output, first_record / 2, header->bytes + attributes, header->size - attributes));
    const struct cdf_header detour = make_detour(header, first_record / 2);
    const int status = detour.bytes ? replace_behind(output, header, &detour) : fail_memory();
    free(detour.bytes);
    return status;
}
