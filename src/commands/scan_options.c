#include "commands/scan_options.h"

#include "runtime/machine/ranks.h"
#include "runtime/machine/system_limits.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Leaves the number alone if the text has no digits here. */
static const char *parse_index(const char *text, int64_t *number)
{
    char *end = NULL;
    text += strspn(text, " ");
    if (!isdigit((unsigned char)*text))
        return text;
    *number = strtoll(text, &end, 10);
    return end + strspn(end, " ");
}

static int parse_crop(const char *text, struct crop *crop)
{
    for (const char *at = text; crop->axes < 3; at++) {
        crop->end[crop->axes] = -1;
        at = parse_index(at, &crop->first[crop->axes]);
        if (*at != ':')
            break;
        at = parse_index(at + 1, &crop->end[crop->axes++]);
        if (!*at && crop->axes > 1)
            return STARCELL_OK;
        if (*at != ',')
            break;
    }
    return fail(STARCELL_ERR_ARGUMENT,
                "--crop is \"%s\"; it must be X0:X1,Y0:Y1[,Z0:Z1], in voxels from 0, such as 100:300,100:300,:", text);
}

static int parse_raw(const char *text, struct raw_header *raw)
{
    const char *at = text;
    for (; raw->axes < 3; raw->axes++) {
        int64_t size = 0;
        const char *end = parse_index(at, &size);
        if (size == 0 || *end != ',')
            break;
        raw->shape[raw->axes] = (uint64_t)size;
        at = end + 1;
    }
    if (raw->axes < 2 || !item_type_of_numpy(at + strspn(at, " "), &raw->type))
        return fail(STARCELL_ERR_ARGUMENT,
                    "--raw is \"%s\"; it must be NX,NY[,NZ],TYPE with a type such as uint8, int16, float32 or >u2",
                    text);
    return STARCELL_OK;
}

static int parse_options(const starcell_settings *request, struct design_reading *order)
{
    char *const *options = request->options;
    double threshold = 0;
    TRY(request_numbers(request, OPTION_THRESHOLD, NUMBERS_FINITE, 1, &threshold));
    TRY(request_number_list(request, OPTION_LABEL, MAX_DISTINCT_VALUES, order->labels.at, &order->labels.count));
    if (options[OPTION_THRESHOLD] && options[OPTION_LABEL])
        return fail(STARCELL_ERR_ARGUMENT, "--threshold and --label both say what is solid; use one");
    order->values = options[OPTION_THRESHOLD] ? VALUES_FINITE : VALUES_DENSITY;
    order->scan.array = options[OPTION_ARRAY];
    TRY(options[OPTION_CROP] ? parse_crop(options[OPTION_CROP], &order->scan.crop) : STARCELL_OK);
    return options[OPTION_RAW] ? parse_raw(options[OPTION_RAW], &order->scan.raw) : STARCELL_OK;
}

int check_scan_options(const struct job *job, unsigned options)
{
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (!job->request->options[option] || !(options & OPTION_BIT(option)))
            continue;
        if (!job->source)
            return fail(STARCELL_ERR_ARGUMENT, "--%s says how to read a file, but initial_density.source names none",
                        request_option_name(option));
        if (option != OPTION_AT && !design_scan(job->source))
            return fail(STARCELL_ERR_ARGUMENT,
                        "--%s is for arrays and scans here, and %s is neither; `starcell export` makes a .npy of it",
                        request_option_name(option), design_name(job->source));
    }
    return STARCELL_OK;
}

double family_value(const struct job *job)
{
    double value = -INFINITY;
    (void)request_numbers(job->request, OPTION_AT, NUMBERS_FINITE, 1, &value);
    return family_clamp(design_family(job->source), value);
}

static int choose_cell(struct job *job)
{
    char *const *options = job->request->options;
    const struct family *family = design_family(job->source);
    const char *name = design_name(job->source);
    if (!family && (options[OPTION_AT] || options[OPTION_GRADE]))
        return fail(STARCELL_ERR_ARGUMENT, "--%s is for a family, and %s is none; `starcell family` designs one",
                    request_option_name(options[OPTION_AT] ? OPTION_AT : OPTION_GRADE), name);
    if (!family)
        return STARCELL_OK;
    if (!options[OPTION_AT] && !options[OPTION_GRADE])
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s is a family over %s from %.7g to %.7g; choose a cell with --at VALUE, or export a block with "
                    "--grade FIELD.npy",
                    name, family->key, family_lowest(family), family_highest(family));
    double value = family_lowest(family);
    TRY(request_numbers(job->request, OPTION_AT, NUMBERS_FINITE, 1, &value));
    if (!family_holds(family, value))
        return fail(STARCELL_ERR_ARGUMENT, "--at is %s, but the family in %s has %s from %.7g to %.7g",
                    options[OPTION_AT], name, family->key, family_lowest(family), family_highest(family));
    design_choose(job->source, value);
    return STARCELL_OK;
}

int open_source(struct job *job, const char *path, const struct starcell_array *array, bool streams)
{
    const int ranks = ranks_count(job->ranks);
    struct design_reading reading = {
        .settings = &job->settings,
        .takes_family = true,
        .phases = job->settings.material.phases.count > 0 ? &job->settings.material.phases : NULL,
        .scan = {.sharers = ranks, .most_bytes = streams ? 0 : fmax(1, ranks * limit_on_memory(""))}};
    TRY(parse_options(job->request, &reading));
    TRY(array ? design_open_array(&job->source, array, &reading) : design_open_cell(&job->source, path, &reading));
    TRY(choose_cell(job));
    return check_scan_options(job, SCAN_OPTIONS & ~(OPTION_BIT(OPTION_THRESHOLD) | OPTION_BIT(OPTION_INVERT)));
}

double cell_threshold(const struct job *job)
{
    double threshold = 0.5;
    (void)request_numbers(job->request, OPTION_THRESHOLD, NUMBERS_FINITE, 1, &threshold);
    return threshold;
}
