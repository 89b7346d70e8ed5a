/* Runs the program as a user does, in a folder of the test's own. Formats are printf's. */
#ifndef STARCELL_TESTS_PROGRAM_SHELL_H
#define STARCELL_TESTS_PROGRAM_SHELL_H

#include "base/grid.h"
#include "tests/harness.h"

#include <jansson.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* It lasts until the next call of enter_new_folder. */
struct outcome {
    int status;
    const char *output, *log;
    json_t *json; /* the output, if that is one JSON object */
};

/* Makes an empty folder the working one. Each case starts with this. */
void enter_new_folder(void);

/* Runs a line of sh, in which `starcell` is the program, and `ranks N` the launcher with a time limit. */
PRINTF_LIKE(1) struct outcome shell(const char *format, ...);
/* The same, and ends the case unless the status is 0. */
PRINTF_LIKE(1) struct outcome succeed(const char *format, ...);
/* Asserts the status, one error message that holds `cause`, no output, and that the folder is as it was. */
PRINTF_LIKE(3) void assert_fails(int status, const char *cause, const char *format, ...);
/* Skips the case without an MPI launcher. */
void need_launcher(void);
/* Skips the case without a GPU. */
void need_gpu(void);
/* Skips the case under AddressSanitizer, which cannot start under `ulimit -v`. */
void need_memory_cap(void);

/* The value under a key such as "stiffness.0.1", which must exist. */
const json_t *member(struct outcome outcome, const char *key);
double number(struct outcome outcome, const char *key);
const char *word(struct outcome outcome, const char *key);
/* To `tolerance` times the first entry. */
void assert_same_stiffness(struct outcome found, struct outcome expected, double tolerance);
int occurrences(const char *text, const char *part);

void write_text(const char *path, const char *text);
/* A smooth pattern within [0.1, 0.9], with `last` as its last value. `nz` is 0 in 2D. */
void write_pattern(const char *path, int nx, int ny, int nz, double last);
void write_array(const char *path, int nx, int ny, int nz, const double *values);
/* Returns the number of values. */
size_t read_array(const char *path, double *values, size_t capacity);

#endif
