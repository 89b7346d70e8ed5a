/* A file without a header, plain or gzipped. */
#include "io/scan/flat.h"
#include "io/scan/formats.h"

#include <inttypes.h>
#include <string.h>

int raw_open(struct reader **reader, const struct input *input, const struct raw_header *header)
{
    static const char gzip_signature[] = {0x1F, (char)0x8B, 8};
    TRY(flat_create(reader, sizeof(struct flat_reader), input->name, SCAN_VOLUME));
    struct flat_reader *flat = (struct flat_reader *)*reader;
    TRY(reader_set_shape(*reader, header->axes, header->shape, NULL));
    TRY(flat_lay_out(flat, header->type, FIRST_AXIS_FASTEST, NULL));
    flat->is_read_whole = true;
    if (input->size == flat->source.size)
        return STARCELL_OK;
    char start[sizeof gzip_signature];
    if (input_read(input, 0, start, sizeof start) == STARCELL_OK && memcmp(start, gzip_signature, sizeof start) == 0) {
        flat->source.packing = PACKING_DEFLATE;
        return STARCELL_OK;
    }
    return fail(STARCELL_ERR_FORMAT, "%s has %" PRIu64 " bytes, but the shape and type of --raw give %" PRIu64,
                input->name, input->size, flat->source.size);
}
