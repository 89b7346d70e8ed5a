/* Gathers what sweep.html shows. */
#include "commands/sweep_files.h"

#include "base/text.h"
#include "commands/sweep_chart.h"
#include "commands/sweep_entry.h"
#include "io/export/gallery.h"

#include <stdlib.h>
#include <string.h>

static const char *last_word(const json_t *keys, size_t index)
{
    const char *key = json_string_value(json_array_get(keys, index)), *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

/* A label has little room, so it names the section only where that tells two keys apart. */
static const char *short_name(const json_t *keys, size_t index)
{
    for (size_t k = 0; k < json_array_size(keys); k++)
        if (k != index && strcmp(last_word(keys, k), last_word(keys, index)) == 0)
            return json_string_value(json_array_get(keys, index));
    return last_word(keys, index);
}

static int fill_tile(struct gallery_tile *tile, const json_t *keys, const json_t *design)
{
    const char *error = entry_string(design, "error");
    struct text label = {0};
    *tile = (struct gallery_tile){NULL, entry_string(design, "file"), error ? error : entry_string(design, "flaw"),
                                  entry_string(design, "verdict"), report_member(design, "notes")};
    for (size_t k = 0; k < json_array_size(keys); k++) {
        char *value = entry_text(entry_value(design, keys, k));
        label.failed |= !value;
        text_add(&label, "%s%s %s", k > 0 ? "\n" : "", short_name(keys, k), value ? value : "");
        free(value);
    }
    return text_finish(&label, &tile->label);
}

/* A row ends where a key other than the fastest one changes. 0 if none does. */
static size_t row_length(const json_t *keys, const json_t *designs)
{
    const json_t *first = json_array_get(designs, 0), *second = json_array_get(designs, 1);
    for (size_t d = 2; d < json_array_size(designs); d++)
        for (size_t k = 0; k < json_array_size(keys); k++)
            if (json_equal(entry_value(first, keys, k), entry_value(second, keys, k)) &&
                !json_equal(entry_value(first, keys, k), entry_value(json_array_get(designs, d), keys, k)))
                return d;
    return 0;
}

static int fill(struct gallery *gallery, const struct settings *base, const json_t *keys, const json_t *designs)
{
    struct text title = {0};
    TRY(sweep_chart(&gallery->chart, base, keys, designs));
    for (size_t d = 0; d < json_array_size(designs); d++)
        TRY(fill_tile(&gallery->tiles[d], keys, json_array_get(designs, d)));
    gallery->columns = row_length(keys, designs);
    text_add(&title, "Sweep");
    for (size_t k = 0; k < json_array_size(keys); k++)
        text_add(&title, "%s %s", k > 0 ? "," : " of", json_string_value(json_array_get(keys, k)));
    return text_finish(&title, &gallery->title);
}

int sweep_write_page(const char *path, const struct settings *base, const json_t *keys, const json_t *designs)
{
    struct gallery gallery = {.tiles = calloc(json_array_size(designs) + 1, sizeof *gallery.tiles)};
    if (!gallery.tiles)
        return fail_memory();
    int status = fill(&gallery, base, keys, designs);
    if (status == STARCELL_OK)
        status = gallery_write(path, &gallery);
    for (size_t d = 0; d < json_array_size(designs); d++)
        free(gallery.tiles[d].label);
    free(gallery.tiles);
    free(gallery.chart.marks);
    free(gallery.title);
    return status;
}
