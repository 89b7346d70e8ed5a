/* A BMP picture, through stb_image, which turns colours into greys by their brightness. */
#include "io/scan/formats.h"
#include "io/scan/picture.h"

#include <stb_image.h>
#include <stdlib.h>

/* stb_image would read zeros after the end of a file. */
struct bmp_file {
    FILE *file;
    bool ran_out;
};

static int read_bytes(void *closure, char *bytes, int size)
{
    struct bmp_file *bmp = closure;
    const size_t got = fread(bytes, 1, (size_t)size, bmp->file);
    bmp->ran_out = bmp->ran_out || got == 0;
    return (int)got;
}

static void skip_bytes(void *closure, int size)
{
    struct bmp_file *bmp = closure;
    bmp->ran_out = fseek(bmp->file, size, SEEK_CUR) != 0 || bmp->ran_out;
}

static int is_at_end(void *closure)
{
    return ((const struct bmp_file *)closure)->ran_out;
}

/* Without `greys`, it reads only the size. */
static int decode(const char *path, int size[2], unsigned char **greys)
{
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    struct bmp_file bmp = {0};
    uint64_t bytes = 0;
    int samples = 0;
    TRY(input_open_stream(path, &bmp.file, &bytes));
    const bool decoded =
        greys ? (*greys = stbi_load_from_callbacks(&callbacks, &bmp, size, size + 1, &samples, 1)) != NULL
              : stbi_info_from_callbacks(&callbacks, &bmp, size, size + 1, &samples);
    (void)fclose(bmp.file);
    if (!decoded)
        return fail(STARCELL_ERR_FORMAT, "%s is a damaged or compressed BMP; save it without compression", path);
    size[1] = size[1] < -INT_MAX ? INT_MAX : abs(size[1]); /* negative if the top row comes first */
    TRY(picture_check_size(path, "a picture", (uint32_t)size[0], (uint32_t)size[1]));
    if (bmp.ran_out || (uint64_t)size[0] * (uint64_t)size[1] / CHAR_BIT > bytes)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated: it lacks some of its %d x %d pixels", path, size[0],
                    size[1]);
    return STARCELL_OK;
}

static int visit(struct reader *reader, const struct voxel_box *box, struct patch_visitor visitor)
{
    unsigned char *greys = NULL;
    int size[2] = {0};
    int status = decode(reader->name, size, &greys);
    if (status == STARCELL_OK)
        status = picture_visit_sample(
            reader, (struct patch){{{0}, {size[0], size[1], 1}}, greys, {1, size[0], 0}, reader->type}, 0, box,
            visitor);
    stbi_image_free(greys);
    return status;
}

int bmp_open(struct reader **reader, const struct input *input, const char *wanted)
{
    (void)wanted;
    TRY(reader_create(reader, sizeof **reader, input->name, SCAN_PICTURE));
    int size[2] = {0};
    TRY(decode(input->name, size, NULL));
    (*reader)->visit = visit;
    (*reader)->type = (struct item_type){'u', 1, false};
    (*reader)->white = UINT8_MAX;
    return reader_set_shape(*reader, 2, (uint64_t[]){(uint64_t)size[0], (uint64_t)size[1]}, NULL);
}
