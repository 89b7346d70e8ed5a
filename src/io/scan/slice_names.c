#include "io/scan/slice_names.h"

#include "base/path.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static int is_picture(const struct dirent *entry)
{
    static const char *const extensions[] = {".png", ".tif", ".tiff", ".bmp"};
    for (size_t e = 0; e < sizeof extensions / sizeof extensions[0]; e++)
        if (entry->d_name[0] != '.' && path_has_extension(entry->d_name, extensions[e]))
            return true;
    return false;
}

/* Unlike versionsort, it gives leading zeros no meaning. */
static int numerical_order(const struct dirent **left, const struct dirent **right)
{
    const char *a = (*left)->d_name, *b = (*right)->d_name;
    while (*a && *b) {
        size_t length = 1;
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, DIGITS);
            if (length != strspn(b, DIGITS))
                return length < strspn(b, DIGITS) ? -1 : 1;
        }
        const int order = strncmp(a, b, length);
        if (order != 0)
            return order;
        a += length;
        b += length;
    }
    return *a || *b ? strcmp(a, b) : strcmp((*left)->d_name, (*right)->d_name);
}

struct series {
    bool by_extension; /* since some picture is there in two formats */
    struct array_names names;
    int files[MAX_ARRAYS], first_file[MAX_ARRAYS];
    int64_t slices[MAX_ARRAYS];
};

static size_t stem_length(const struct dirent *entry)
{
    return (size_t)(strrchr(entry->d_name, '.') - entry->d_name);
}

/* The name with # for each number. Returns the index of that series, or their count if it is new. */
static int find_series(const struct series *series, const struct dirent *entry, char name[ARRAY_NAME_SIZE])
{
    const char *at = entry->d_name, *end = at + (series->by_extension ? strlen(at) : stem_length(entry));
    size_t length = 0;
    for (; at < end && length + 1 < ARRAY_NAME_SIZE; length++) {
        const size_t digits = strspn(at, DIGITS);
        name[length] = digits ? '#' : *at;
        at += digits ? digits : 1;
    }
    name[length] = '\0';
    copy_printable(name, ARRAY_NAME_SIZE, name);
    const int index = array_names_find(&series->names, name);
    return index >= 0 ? index : series->names.count;
}

/* Returns false if there are too many to be series. */
static bool list_series(struct series *series, const struct slice_names *names)
{
    struct dirent *const *entries = names->entries;
    for (int f = 1; f < names->count; f++)
        if (strncmp(entries[f]->d_name, entries[f - 1]->d_name, stem_length(entries[f]) + 1) == 0 &&
            stem_length(entries[f]) == stem_length(entries[f - 1]))
            series->by_extension = true;
    for (int f = 0; f < names->count; f++) {
        char name[ARRAY_NAME_SIZE];
        const int index = find_series(series, entries[f], name);
        if (index == series->names.count && !array_names_add(&series->names, name))
            return false;
        if (series->files[index]++ == 0)
            series->first_file[index] = f;
    }
    return true;
}

/* Scanners put previews beside the slices. Returns the only long series, or -1 if there are several. */
static int usual_series(const struct series *series)
{
    const int64_t *slices = series->slices;
    int largest = 0;
    for (int s = 0; s < series->names.count; s++)
        largest = slices[s] > slices[largest] ? s : largest;
    for (int s = 0; s < series->names.count; s++)
        if (s != largest && slices[s] > 1 && (slices[s] > 4 || 4 * slices[s] > slices[largest]))
            return -1;
    return largest;
}

/* Keeps the files that match the pattern, or without one those of a series. */
static void keep_files(struct slice_names *names, const char *pattern, const struct series *series, int chosen)
{
    int kept = 0;
    for (int f = 0; f < names->count; f++) {
        char name[ARRAY_NAME_SIZE];
        struct dirent *entry = names->entries[f];
        if (pattern ? fnmatch(pattern, entry->d_name, 0) == 0 : find_series(series, entry, name) == chosen)
            names->entries[kept++] = entry;
        else
            free(entry);
    }
    names->count = kept;
}

static int choose_series(struct slice_names *names, struct reader *folder, struct series *series, const char *wanted,
                         slice_counter *count)
{
    if (!list_series(series, names) || (series->names.count == 1 && !wanted))
        return STARCELL_OK;
    bool has_long_one = false, is_named = wanted && strchr(wanted, '#');
    for (int s = 0; s < series->names.count; s++) {
        series->slices[s] = series->files[s] > 1 ? series->files[s] : count(folder, series->first_file[s]);
        has_long_one = has_long_one || series->slices[s] > 1;
        is_named = is_named || (wanted && strcmp(wanted, series->names.at[s]) == 0);
    }
    if ((!has_long_one || series->names.count == 1) && !is_named)
        return STARCELL_OK;
    /* Any other name is that of a channel in the slices. */
    int chosen = 0;
    const int status = reader_choose_name(folder, "series of pictures", &series->names, is_named ? wanted : NULL,
                                          usual_series(series), &chosen);
    if (status != STARCELL_OK)
        return fail(status, "%s. --array all takes them one after the other", error_message());
    if (!is_named) {
        const bool several = names->count - series->files[chosen] > 1;
        *folder->array = '\0';
        reader_remark(folder,
                      "also holds %s%s, which %s named unlike the %" PRId64 " slices and left out; --array all takes "
                      "every picture",
                      names->entries[series->first_file[chosen == 0]]->d_name, several ? " and further pictures" : "",
                      several ? "are" : "is", series->slices[chosen]);
    }
    keep_files(names, NULL, series, chosen);
    return STARCELL_OK;
}

struct step {
    int place; /* of the first number in which two names differ, or -1 */
    double size;
};

static struct step find_step(const struct dirent *from, const struct dirent *to)
{
    char *ends[] = {(char *)from->d_name, (char *)to->d_name};
    for (int place = 0;; place++) {
        double numbers[2];
        for (int n = 0; n < 2; n++) {
            ends[n] += strcspn(ends[n], DIGITS);
            if (!*ends[n])
                return (struct step){-1, 0};
            numbers[n] = (double)strtoull(ends[n], &ends[n], 10);
        }
        if (numbers[0] != numbers[1])
            return (struct step){place, numbers[1] - numbers[0]};
    }
}

static void remark_on_numbering(const struct slice_names *names, struct reader *folder)
{
    struct dirent *const *entries = names->entries;
    for (int f = 2; f < names->count; f++) {
        const struct step first = find_step(entries[0], entries[1]), step = find_step(entries[f - 1], entries[f]);
        if (step.place == first.place && step.size == first.size)
            continue;
        reader_remark(folder,
                      "has slices that are numbered unevenly: %s, %s and %s follow each other. Check that none is "
                      "missing, extra or out of order%s",
                      entries[f - 2]->d_name, entries[f - 1]->d_name, entries[f]->d_name,
                      step.place == first.place ? "" : "; a pattern such as --array '*ch00*' chooses among them");
        return;
    }
}

int slice_names_find(struct slice_names *names, struct reader *folder, const char *wanted, slice_counter *count)
{
    const int found = scandir(folder->name, &names->entries, is_picture, numerical_order);
    if (found < 0)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", folder->name, strerror(errno));
    names->count = found;
    if (found == 0)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: it is a folder without .png, .tif, .tiff or .bmp slices",
                    folder->name);
    int status = STARCELL_OK;
    if (wanted && (wants_all(wanted) || strchr(wanted, '*'))) {
        copy_printable(folder->array, sizeof folder->array, wanted);
        keep_files(names, wants_all(wanted) ? "*" : wanted, NULL, 0);
        if (names->count == 0)
            return fail(STARCELL_ERR_ARGUMENT, "--array \"%s\" matches no picture in %s", wanted, folder->name);
    } else {
        struct series *series = calloc(1, sizeof *series);
        status = series ? choose_series(names, folder, series, wanted, count) : fail_memory();
        free(series);
    }
    remark_on_numbering(names, folder);
    return status;
}

void slice_names_release(struct slice_names *names)
{
    for (int f = 0; f < names->count; f++)
        free(names->entries[f]);
    free(names->entries);
}
