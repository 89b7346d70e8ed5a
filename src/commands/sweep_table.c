/* sweep.csv, as RFC 4180 has it. */
#include "commands/sweep_files.h"

#include "base/text.h"
#include "commands/sweep_entry.h"
#include "io/export/sink.h"

#include <stdlib.h>
#include <string.h>

/* Those that no design has are left out. */
static const struct figure {
    const char *title, *path;
} figures[] = {{"target_error", "target_error"},
               {"worst_modulus_error", "worst_modulus.error"},
               {"thresholded_error", "thresholded.target_error"},
               {"volume_fraction", "volume_fraction"},
               {"E", "moduli.E"},
               {"nu", "moduli.nu"},
               {"K", "moduli.K"},
               {"G", "moduli.G"},
               {"E1", "constants.E1"},
               {"E2", "constants.E2"},
               {"E3", "constants.E3"},
               {"maximized", "maximized.value"},
               {"bound", "maximized.bound"},
               {"kappa11", "conductivity.0.0"},
               {"kappa22", "conductivity.1.1"},
               {"kappa33", "conductivity.2.2"},
               {"conductivity_error", "conductivity_error"},
               {"yield_factor", "strength.yield_factor"},
               {"buckling_factor", "strength.buckling_factor"},
               {"thinnest_wall", "limits.thinnest_wall"},
               {"narrowest_gap", "limits.narrowest_gap"},
               {"seconds", "seconds"}};
enum { FIGURES = sizeof figures / sizeof figures[0] };

struct table {
    struct sink *sink;
    const json_t *keys;
    bool is_used[FIGURES], lacks_memory;
};

/* Quotes do not keep a spreadsheet from running a formula. A leading apostrophe does. */
static void put_text(struct sink *sink, const char *text)
{
    const bool is_formula = strspn(text, "\t\r") > 0 || strspn(text + strspn(text, " \t\r\n\v\f"), "=+-@") > 0;
    const char *quote = strpbrk(text, "\",;\t\r\n ") ? "\"" : "";
    sink_print(sink, ",%s%s", quote, is_formula ? "'" : "");
    for (; *text; text++)
        sink_write(sink, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    sink_print(sink, "%s", quote);
}

static void put_value(struct table *table, const json_t *value)
{
    char *text = entry_text(value);
    if (!text)
        table->lacks_memory = true;
    else if (json_is_number(value))
        sink_print(table->sink, ",%s", text);
    else
        put_text(table->sink, text);
    free(text);
}

static void put_member(struct table *table, const json_t *design, const char *path)
{
    const json_t *member = report_member(design, path);
    put_value(table, json_is_null(member) ? NULL : member);
}

static void put_header(struct table *table)
{
    sink_print(table->sink, "number");
    for (size_t k = 0; k < json_array_size(table->keys); k++)
        put_value(table, json_array_get(table->keys, k));
    sink_print(table->sink, ",status,target_met");
    for (int f = 0; f < FIGURES; f++)
        if (table->is_used[f])
            put_text(table->sink, figures[f].title);
    sink_print(table->sink, ",file,verdict\r\n");
}

static void put_row(struct table *table, const json_t *design)
{
    sink_print(table->sink, "%.0f", report_number(design, "number"));
    for (size_t k = 0; k < json_array_size(table->keys); k++)
        put_value(table, entry_value(design, table->keys, k));
    put_member(table, design, "status");
    put_value(table, report_member(design, "target_met") ? json_boolean(entry_is_met(design)) : NULL);
    for (int f = 0; f < FIGURES; f++)
        if (table->is_used[f])
            put_member(table, design, figures[f].path);
    put_member(table, design, "file");
    put_member(table, design, entry_string(design, "error") ? "error" : "verdict");
    sink_print(table->sink, "\r\n");
}

int sweep_write_table(const char *path, const json_t *keys, const json_t *designs)
{
    struct table table = {.keys = keys};
    for (size_t d = 0; d < json_array_size(designs); d++)
        for (int f = 0; f < FIGURES; f++)
            table.is_used[f] |= json_is_number(report_member(json_array_get(designs, d), figures[f].path));
    TRY(sink_create(&table.sink, path));
    put_header(&table);
    for (size_t d = 0; d < json_array_size(designs); d++)
        put_row(&table, json_array_get(designs, d));
    if (!table.lacks_memory)
        return sink_finish(table.sink);
    sink_discard(table.sink);
    return fail_memory();
}
