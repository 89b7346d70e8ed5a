#include "io/scan/slice_names.h"

#include "base/path.h"

#include <ctype.h>
#include <errno.h>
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
    int sizes[MAX_ARRAYS];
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
    int index = 0;
    while (index < series->names.count && strcmp(series->names.at[index], name) != 0)
        index++;
    return index;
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
        series->sizes[index]++;
    }
    return true;
}

/* Scanners put previews beside the slices. Returns the only long series, or -1 if there are several. */
static int usual_series(const struct series *series)
{
    int largest = 0;
    for (int s = 0; s < series->names.count; s++)
        largest = series->sizes[s] > series->sizes[largest] ? s : largest;
    for (int s = 0; s < series->names.count; s++)
        if (s != largest && series->sizes[s] > 1 &&
            (series->sizes[s] > 4 || 4 * series->sizes[s] > series->sizes[largest]))
            return -1;
    return largest;
}

static void keep_series(struct slice_names *names, const struct series *series, int chosen, struct reader *to_tell)
{
    int kept = 0;
    for (int f = 0; f < names->count; f++) {
        char name[ARRAY_NAME_SIZE];
        if (find_series(series, names->entries[f], name) == chosen) {
            names->entries[kept++] = names->entries[f];
            continue;
        }
        const int others = names->count - series->sizes[chosen] - 1;
        if (to_tell && kept == f)
            reader_remark(to_tell,
                          "also holds %s%s, which %s named unlike the %d slices and left out; --array all takes every "
                          "picture",
                          names->entries[f]->d_name, others ? " and further pictures" : "", others ? "are" : "is",
                          series->sizes[chosen]);
        free(names->entries[f]);
    }
    names->count = kept;
}

static int choose_series(struct slice_names *names, struct reader *folder, struct series *series, const char *wanted)
{
    if (wanted && strcmp(wanted, "all") == 0) {
        copy_printable(folder->array, sizeof folder->array, wanted);
        return STARCELL_OK;
    }
    if (!list_series(series, names) || series->names.count == names->count)
        return STARCELL_OK;
    /* Any other name is that of a channel in the slices. */
    const char *name = wanted && strchr(wanted, '#') ? wanted : NULL;
    int chosen = 0;
    TRY(reader_choose_name(folder, "series of pictures", &series->names, name, usual_series(series), &chosen));
    if (!name)
        *folder->array = '\0';
    keep_series(names, series, chosen, name ? NULL : folder);
    return STARCELL_OK;
}

/* The last number in a file's name, or 0. */
static double slice_number(const struct dirent *entry)
{
    const char *last = NULL;
    for (const char *at = entry->d_name; *(at += strcspn(at, DIGITS)); at += strspn(at, DIGITS))
        last = at;
    return last ? (double)strtoull(last, NULL, 10) : 0;
}

static void remark_on_numbering(const struct slice_names *names, struct reader *folder)
{
    struct dirent *const *entries = names->entries;
    for (int f = 2; f < names->count; f++)
        if (slice_number(entries[f]) - slice_number(entries[f - 1]) !=
            slice_number(entries[1]) - slice_number(entries[0])) {
            reader_remark(folder,
                          "has slices that are numbered unevenly: %s, %s and %s follow each other. Check that none is "
                          "missing, extra or out of order",
                          entries[f - 2]->d_name, entries[f - 1]->d_name, entries[f]->d_name);
            return;
        }
}

int slice_names_find(struct slice_names *names, struct reader *folder, const char *wanted)
{
    const int found = scandir(folder->name, &names->entries, is_picture, numerical_order);
    if (found < 0)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", folder->name, strerror(errno));
    names->count = found;
    if (found == 0)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: it is a folder without .png, .tif, .tiff or .bmp slices",
                    folder->name);
    struct series *series = calloc(1, sizeof *series);
    const int status = series ? choose_series(names, folder, series, wanted) : fail_memory();
    free(series);
    remark_on_numbering(names, folder);
    return status;
}

void slice_names_release(struct slice_names *names)
{
    for (int f = 0; f < names->count; f++)
        free(names->entries[f]);
    free(names->entries);
}
