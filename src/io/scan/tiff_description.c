#include "io/scan/tiff_description.h"

#include "base/c_locale.h"
#include "io/scan/lengths.h"
#include "io/scan/xml.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static const char AXIS_LETTERS[] = {[CHANNEL] = 'C', [TIME_POINT] = 'T', [SLICE] = 'Z', '\0'};

/* `fastest_first` has each of AXIS_LETTERS once. */
static int set_order(const struct reader *reader, struct page_order *order, const double count[PAGE_AXES],
                     const char *fastest_first)
{
    double pages = 1;
    for (const char *letter = fastest_first; *letter; letter++) {
        const ptrdiff_t axis = strchr(AXIS_LETTERS, *letter) - AXIS_LETTERS;
        order->stride[axis] = (int64_t)pages;
        pages *= count[axis];
        if (!(count[axis] >= 1 && pages <= INT32_MAX) || count[axis] != floor(count[axis]))
            return fail(STARCELL_ERR_FORMAT, "%s is damaged: its description gives %g pages along %c", reader->name,
                        count[axis], *letter);
        order->count[axis] = (int64_t)count[axis];
    }
    return STARCELL_OK;
}

static bool imagej_text(const char *description, const char *key, char text[UNIT_SIZE])
{
    char line[32];
    (void)snprintf(line, sizeof line, "\n%s=", key);
    const char *found = strstr(description, line);
    if (found) {
        found += strlen(line);
        copy_printable(text, least_of(UNIT_SIZE, strcspn(found, "\r\n") + 1), found);
    }
    return found != NULL;
}

static double imagej_number(const char *description, const char *key, double usual)
{
    char text[UNIT_SIZE];
    return imagej_text(description, key, text) ? strtod(text, NULL) : usual;
}

static void take_imagej_scales(struct reader *reader, const struct tiff_tags *tags, bool is_stack)
{
    const char *description = tags->description;
    struct length lengths[3] = {
        {tags->pixel_size[0], ""}, {tags->pixel_size[1], ""}, {imagej_number(description, "spacing", 0), ""}};
    const char *const unit_keys[] = {"unit", "yunit", "zunit"};
    for (int axis = 0; axis < 3; axis++) {
        if (!imagej_text(description, unit_keys[axis], lengths[axis].unit))
            memcpy(lengths[axis].unit, lengths[0].unit, UNIT_SIZE);
        if (axis < 2 && lengths[axis].size == 0)
            lengths[axis].size = 1;
    }
    if (*lengths[0].unit || lengths[2].size != 0 || lengths[0].size != lengths[1].size) {
        /* ImageJ leaves out a spacing of 1, which is believed where it is near the pixel's size. tifffile, which signs
         * as version 1.11a, leaves out one that it lacks. */
        reader->spacing_is_guessed = is_stack && lengths[2].size == 0 && lengths[0].size != 1;
        if (is_stack && lengths[2].size == 0 && fabs(log10(lengths[0].size)) <= 1 &&
            !strstr(description, "ImageJ=1.11a"))
            lengths[2].size = 1;
        reader_take_lengths(reader, lengths);
    }
    enum { STRAIGHT_LINE = 0, NO_FUNCTION = 20 };
    const double function = imagej_number(description, "cf", NO_FUNCTION);
    if (function == STRAIGHT_LINE) {
        reader->offset = imagej_number(description, "c0", 0);
        reader->slope = imagej_number(description, "c1", 1);
    } else if (function != NO_FUNCTION) {
        reader_remark(reader, "has a calibration that is no straight line, and is ignored; ImageJ shows other values");
    }
}

/* Programs often call the only further axis channels or time. Few pictures have over four channels. */
static void recognize_slices(struct reader *reader, const char *wanted, double count[PAGE_AXES])
{
    for (int kind = CHANNEL; kind <= TIME_POINT; kind++) {
        if (count[SLICE] != 1 || count[!kind] != 1 || count[kind] <= (wanted ? 1 : 4) || (wanted && !wants_all(wanted)))
            continue;
        if (wanted)
            copy_printable(reader->array, sizeof reader->array, wanted);
        else
            reader_remark(reader, "calls its %.0f pages %s; they are taken as slices, unless --array chooses one",
                          count[kind], kind == CHANNEL ? "channels" : "time points");
        count[SLICE] = count[kind];
        count[kind] = 1;
    }
}

static int describe_imagej(struct reader *reader, const struct tiff_tags *tags, struct page_order *order)
{
    const char *description = tags->description;
    double count[PAGE_AXES] = {imagej_number(description, "channels", 1), imagej_number(description, "frames", 1), 1};
    const double images = imagej_number(description, "images", (double)tags->pages);
    /* An RGB picture's channels may be its samples. */
    if (count[CHANNEL] == tags->samples && images == count[TIME_POINT] * imagej_number(description, "slices", 1))
        count[CHANNEL] = 1;
    count[SLICE] = fmax(images, (double)tags->pages) / count[CHANNEL] / count[TIME_POINT];
    recognize_slices(reader, tags->wanted, count);
    /* A part of a stack may have kept the description of the whole. */
    if (tags->pages > 1 && count[SLICE] == images && images > (double)tags->pages) {
        reader->described_slices = images;
        count[SLICE] = (double)tags->pages;
    }
    take_imagej_scales(reader, tags, count[SLICE] > 1);
    return set_order(reader, order, count, "CZT");
}

struct ome {
    struct page_order *order;
    int images, channels;
    double count[PAGE_AXES], samples;
    char fastest_first[PAGE_AXES + 1];
    struct length lengths[3];
    bool is_shuffled; /* a page is not where the order of the dimensions puts it */
};

static double ome_number(const char **attributes, const char *start, char letter, double usual)
{
    char name[32];
    (void)snprintf(name, sizeof name, "%s%.1s", start, &letter);
    const char *text = xml_attribute(attributes, name);
    return *text ? strtod(text, NULL) : usual;
}

static void take_ome_pixels(struct ome *ome, const char **attributes)
{
    const char *order = xml_attribute(attributes, "DimensionOrder");
    if (strlen(order) == strlen("XYCZT") && strchr(order + 2, 'C') && strchr(order + 2, 'Z') && strchr(order + 2, 'T'))
        memcpy(ome->fastest_first, order + 2, PAGE_AXES);
    for (int axis = 0; axis < 3; axis++) {
        char key[] = "PhysicalSizeXUnit";
        key[strlen("PhysicalSize")] = "XYZ"[axis];
        const char *unit = xml_attribute(attributes, key);
        copy_printable(ome->lengths[axis].unit, UNIT_SIZE, *unit ? unit : "um");
        ome->lengths[axis].size = ome_number(attributes, "PhysicalSize", "XYZ"[axis], 0);
        ome->count[axis] = ome_number(attributes, "Size", AXIS_LETTERS[axis], 1);
    }
}

static void check_ome_page(struct ome *ome, const char **attributes)
{
    double page = 0, stride = 1;
    for (const char *letter = ome->fastest_first; *letter; letter++) {
        page += stride * ome_number(attributes, "First", *letter, 0);
        stride *= ome->count[strchr(AXIS_LETTERS, *letter) - AXIS_LETTERS];
    }
    ome->is_shuffled = ome->is_shuffled || page != ome_number(attributes, "IFD", '\0', page);
}

static void on_ome_element(void *closure, const char *element, const char **attributes)
{
    struct ome *ome = closure;
    ome->images += xml_is(element, "Pixels");
    if (ome->images != 1)
        return;
    if (xml_is(element, "Pixels"))
        take_ome_pixels(ome, attributes);
    if (xml_is(element, "TiffData"))
        check_ome_page(ome, attributes);
    if (!xml_is(element, "Channel"))
        return;
    if (ome->channels++ == 0)
        ome->count[CHANNEL] = ceil(ome->count[CHANNEL] / ome->samples);
    if (*xml_attribute(attributes, "Name"))
        (void)array_names_add(&ome->order->channels, xml_attribute(attributes, "Name"));
}

static int describe_ome(struct reader *reader, const struct tiff_tags *tags, struct page_order *order)
{
    struct ome ome = {.order = order, .count = {1, 1, 1}, .samples = tags->samples, .fastest_first = "CZT"};
    XML_Parser xml = XML_ParserCreate(NULL);
    if (!xml)
        return fail_memory();
    XML_SetUserData(xml, &ome);
    XML_SetStartElementHandler(xml, on_ome_element);
    const bool parsed = XML_Parse(xml, tags->description, (int)least_of(strlen(tags->description), INT_MAX), true);
    XML_ParserFree(xml);
    if (!parsed || ome.images == 0) {
        reader_remark(reader, "has no OME description of its own that can be read, so each page is taken as a slice");
        return STARCELL_OK;
    }
    if (order->channels.count != ome.count[CHANNEL] || tags->samples > 1)
        order->channels.count = 0;
    reader_take_lengths(reader, ome.lengths);
    recognize_slices(reader, tags->wanted, ome.count);
    const double layers = ome.count[CHANNEL] * ome.count[TIME_POINT], described = layers * ome.count[SLICE];
    if (described == 1 && ome.images == tags->pages) /* it was written slice by slice */
        return STARCELL_OK;
    if (ome.images > 1 && (double)tags->pages > described)
        return fail(STARCELL_ERR_FORMAT, "%s holds %d images, which OME calls series; save one", reader->name,
                    ome.images);
    if (described == (double)tags->pages && !ome.is_shuffled)
        return set_order(reader, order, ome.count, ome.fastest_first);
    if (layers > 1 || described == (double)tags->pages)
        return fail(
            STARCELL_ERR_FORMAT,
            "%s does not hold the %.0f pages of its OME description in their order; save one channel as a stack",
            reader->name, described);
    reader->described_slices = described;
    return STARCELL_OK;
}

/* The axes before those of a page, fastest first, as letters of AXIS_LETTERS. The only one is that of the slices. */
static int take_shape(struct reader *reader, const struct tiff_tags *tags, const json_t *root, struct page_order *order)
{
    const json_t *shape = json_object_get(root, "shape");
    const char *axes = json_string_value(json_object_get(root, "axes"));
    const int rank = (int)json_array_size(shape);
    axes = axes && (int)strlen(axes) == rank ? axes : NULL;
    double items = 1, count[PAGE_AXES] = {1, 1, 1};
    char fastest_first[PAGE_AXES + 1] = "";
    int outer = 0, named = 0;
    const double page = (double)(reader->shape[0] * reader->shape[1] * tags->samples);
    for (int axis = rank - 1; axis >= 0; axis--) {
        const double size = json_number_value(json_array_get(shape, (size_t)axis));
        const char *letter = axes ? strchr(AXIS_LETTERS, axes[axis]) : NULL;
        outer += items >= page && size > 1;
        if (items >= page && size > 1 && letter && !strchr(fastest_first, *letter)) {
            count[letter - AXIS_LETTERS] = size;
            fastest_first[named++] = *letter;
        }
        items *= size;
    }
    const bool one_page = json_is_true(json_object_get(root, "truncated"));
    if (items != page * (double)tags->pages && !one_page) /* further arrays were appended */
        return STARCELL_OK;
    if (outer > 1 && named < outer)
        return fail(STARCELL_ERR_FORMAT, "%s holds an array of %d axes, and does not name them; save one volume",
                    reader->name, outer + 2);
    order->samples_are_slices = outer == 0 && tags->planar && tags->samples > 1 && !(axes && strpbrk(axes, "CS"));
    if (named < outer)
        count[SLICE] = items / page;
    recognize_slices(reader, tags->wanted, count);
    for (const char *letter = AXIS_LETTERS; *letter; letter++)
        if (!strchr(fastest_first, *letter))
            fastest_first[named++] = *letter;
    return set_order(reader, order, count, fastest_first);
}

static int describe_array(struct reader *reader, const struct tiff_tags *tags, struct page_order *order)
{
    json_t *root = IN_CALLERS_LOCALE(json_loads(tags->description, 0, NULL));
    /* ImageJ's keys end up here when tifffile is not told to write ImageJ's format. */
    const double spacing = json_number_value(json_object_get(root, "spacing"));
    const char *unit = json_string_value(json_object_get(root, "unit"));
    struct length lengths[] = {{tags->pixel_size[0], ""}, {tags->pixel_size[1], ""}, {spacing, ""}};
    for (int axis = 0; axis < 3 && unit; axis++)
        copy_printable(lengths[axis].unit, UNIT_SIZE, unit);
    if (spacing > 0)
        reader_take_lengths(reader, lengths);
    const int status = root ? take_shape(reader, tags, root, order) : STARCELL_OK;
    json_decref(root);
    return status;
}

int tiff_describe(struct reader *reader, const struct tiff_tags *tags, struct page_order *order)
{
    const char *description = tags->description;
    TRY(set_order(reader, order, (double[]){[CHANNEL] = 1, [TIME_POINT] = 1, [SLICE] = (double)tags->pages}, "ZCT"));
    if (strncmp(description, "ImageJ=", strlen("ImageJ=")) == 0)
        return describe_imagej(reader, tags, order);
    if (strstr(description, "<OME") || strstr(description, ":OME "))
        return describe_ome(reader, tags, order);
    /* Elsewhere the resolution is mostly that of a screen, and only its ratio means something. */
    if (tags->pixel_size[0] > 0 && fabs(tags->pixel_size[1] / tags->pixel_size[0] - 1) > 1e-3)
        reader_take_lengths(reader,
                            (struct length[]){{1, ""}, {tags->pixel_size[1] / tags->pixel_size[0], ""}, {0, ""}});
    return *description == '{' ? describe_array(reader, tags, order) : STARCELL_OK;
}
