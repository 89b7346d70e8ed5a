#include "io/result/cdf_commit.h"

#include "base/text.h"

#include <stdlib.h>

enum { PAGE = 4096 };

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

/* The detour leads readers to a copy of the new header, while the old one is overwritten. */
static int replace_behind(struct output *output, const struct cdf_header *header, const struct cdf_header *detour,
                          uint64_t copy)
{
    const size_t rest = header->attributes + sizeof(uint64_t);
    TRY(output_write_at(output, copy, header->bytes + rest, header->size - rest));
    TRY(commit(output, detour, detour->size, true));
    TRY(write_part(output, header, detour->size, header->size));
    return commit(output, header, detour->size, true);
}

int cdf_replace_header(struct output *output, const struct cdf_header *header, uint64_t first_record)
{
    struct cdf_header detour = cdf_detour(header, first_record / 2);
    const int status = detour.failed ? fail_memory() : replace_behind(output, header, &detour, first_record / 2);
    free(detour.bytes);
    return status;
}
