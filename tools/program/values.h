/* Values of a report, and short texts for them. Keys are printf formats. */
#ifndef STARCELL_PROGRAM_VALUES_H
#define STARCELL_PROGRAM_VALUES_H

#include <starcell.h>
#include <stdbool.h>

/* NaN if it is missing. */
double number(const starcell_report *report, const char *key, ...) __attribute__((format(printf, 2, 3)));
/* "" if it is missing. */
const char *text(const starcell_report *report, const char *key, ...) __attribute__((format(printf, 2, 3)));
/* Whether the key holds a number or a text. */
bool has(const starcell_report *report, const char *key, ...) __attribute__((format(printf, 2, 3)));

struct label {
    char text[256];
};

struct label label(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* In `format`, which takes one double; "-" for NaN. */
struct label label_number(const char *format, double value);
/* A list with one entry per axis, as "64 x 64". */
struct label label_axes(const starcell_report *report, const char *key);
struct label label_seconds(double seconds);
/* A progress bar, of which that share is filled. */
struct label label_bar(double done);
struct label label_bytes(double bytes);
/* Two lines, on the grid and the material. */
struct label label_cell(const starcell_report *report);
/* Precision, device, ranks and workers. */
struct label label_compute(const starcell_report *report);

#endif
