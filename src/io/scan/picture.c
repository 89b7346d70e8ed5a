#include "io/scan/picture.h"

#include "base/grid.h"

int picture_check_size(const char *path, const char *part, uint32_t width, uint32_t height)
{
    if (width == 0 || height == 0)
        return fail(STARCELL_ERR_FORMAT, "%s holds %s without pixels", path, part);
    if (width > MAX_AXIS_POINTS || height > MAX_AXIS_POINTS)
        return fail(STARCELL_ERR_FORMAT, "%s holds %s of %u x %u pixels; the limit is %d a side", path, part, width,
                    height, MAX_AXIS_POINTS);
    return STARCELL_OK;
}

int picture_choose_colour(struct reader *reader, const char *wanted, int *colour)
{
    struct array_names names = {3, {"red", "green", "blue"}};
    struct layers layers = {{3, 1}, {MEAN_COLOUR, 0}};
    if (wanted)
        TRY(reader_choose_layer(reader, &layers, &names, wanted));
    else
        reader->type = ITEM_DOUBLE;
    *colour = (int)layers.chosen[CHANNEL];
    return STARCELL_OK;
}

static bool has_colours(const double *red, const double *green, const double *blue, size_t count)
{
    for (size_t p = 0; p < count; p++)
        if (red[p] != green[p] || red[p] != blue[p])
            return true;
    return false;
}

enum { SUM_SLOTS = 1024 };

/* For each sum of the three samples, modulo SUM_SLOTS, the last colour that had it. */
typedef double colour_table[SUM_SLOTS][3];

/* Labels that are told apart by their colour must not share a mean. */
static bool merges_colours(colour_table seen, double red, double green, double blue)
{
    const double sum = red + green + blue;
    double *last = seen[sum >= 0 && sum < INT_MAX ? (int)sum % SUM_SLOTS : 0];
    const bool merges = last[0] + last[1] + last[2] == sum && (last[0] != red || last[1] != green);
    last[0] = red;
    last[1] = green;
    last[2] = blue;
    return merges;
}

static int visit_means(struct reader *reader, const struct patch *patch, struct patch_visitor visitor)
{
    enum { RUN = 1024, COLOURS = 3 };
    double samples[COLOURS][RUN];
    colour_table seen = {{0}};
    struct patch means = {patch->box, (const unsigned char *)samples[0], {sizeof(double), 0, 0}, ITEM_DOUBLE};
    means.box.count[1] = 1;
    for (int64_t y = 0; y < patch->box.count[1]; y++)
        for (int64_t x = 0; x < patch->box.count[0]; x += RUN) {
            const size_t count = (size_t)least_of(RUN, patch->box.count[0] - x);
            const unsigned char *pixel = patch->bytes + y * patch->strides[1] + x * patch->strides[0];
            for (size_t c = 0; c < COLOURS; c++)
                items_convert(samples[c], pixel + c * patch->type.size, patch->strides[0], count, patch->type);
            if (has_colours(samples[0], samples[1], samples[2], count))
                reader->findings |= FOUND_COLOURS;
            for (size_t p = 0; p < count && reader->findings & FOUND_COLOURS; p++)
                if (merges_colours(seen, samples[0][p], samples[1][p], samples[2][p]))
                    reader->findings |= FOUND_MERGED_COLOURS;
            for (size_t p = 0; p < count; p++)
                samples[0][p] = (samples[0][p] + samples[1][p] + samples[2][p]) / COLOURS;
            means.box.first[0] = patch->box.first[0] + x;
            means.box.first[1] = patch->box.first[1] + y;
            means.box.count[0] = (int64_t)count;
            TRY(visitor.take(&means, visitor.closure));
        }
    return STARCELL_OK;
}

int picture_visit_sample(struct reader *reader, struct patch patch, int sample, const struct voxel_box *box,
                         struct patch_visitor visitor)
{
    if (!patch_clip(&patch, box))
        return STARCELL_OK;
    if (sample == MEAN_COLOUR)
        return visit_means(reader, &patch, visitor);
    patch.bytes += (size_t)sample * patch.type.size;
    return visitor.take(&patch, visitor.closure);
}
