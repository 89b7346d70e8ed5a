#include "tests/program/shell.h"

#include "io/volume/design.h"
#include "io/volume/npy.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LINE_SIZE = 4096 };

static json_t *kept; /* all that the outcomes point to */

/* Puts the program on the PATH under its own name, so that launchers find it too. */
static void set_up_once(void)
{
    const char *given = getenv("STARCELL");
    char *program = realpath(given ? given : "starcell", NULL), *path = NULL;
    REQUIRE(program && mkdir(temp_path("bin"), 0700) == 0 && symlink(program, temp_path("bin/starcell")) == 0);
    REQUIRE(asprintf(&path, "%s:%s", temp_path("bin"), getenv("PATH")) > 0 && setenv("PATH", path, 1) == 0);
    free(program);
    free(path);
    kept = json_array();
}

void enter_new_folder(void)
{
    if (!kept)
        set_up_once();
    json_array_clear(kept);
    char folder[LINE_SIZE];
    snprintf(folder, sizeof folder, "%s", temp_path("case-XXXXXX"));
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
}

/* Whether a solve shows its progress depends on the machine's speed. */
static void drop_progress_notes(char *text)
{
    for (char *note; (note = strstr(text, " is at CG iteration"));) {
        const char *rest = note + strcspn(note, "\n");
        rest += *rest == '\n';
        while (note > text && note[-1] != '\n')
            note--;
        memmove(note, rest, strlen(rest) + 1);
    }
}

static const char *keep_file(const char *path)
{
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    char *text = NULL;
    size_t room = 0;
    const bool empty = getdelim(&text, &room, '\0', file) < 0;
    fclose(file);
    if (!empty)
        drop_progress_notes(text);
    json_t *string = json_string_nocheck(empty ? "" : text);
    free(text);
    REQUIRE(json_array_append_new(kept, string) == 0);
    return json_string_value(string);
}

static struct outcome run_line(const char *line)
{
    char script[3 * LINE_SIZE];
    snprintf(script, sizeof script, "ranks() { timeout -k 5 200 $MPIEXEC -n \"$@\"; }\n{ %s\n} </dev/null >'%s' 2>'%s'",
             line, temp_path("output"), temp_path("log"));
    fflush(stdout);
    const int code = system(script); // NOLINT(cert-env33-c): the tests are of command lines
    struct outcome outcome = {WIFEXITED(code) ? WEXITSTATUS(code) : -1, keep_file(temp_path("output")),
                              keep_file(temp_path("log")), NULL};
    outcome.json = json_loads(outcome.output, 0, NULL);
    if (outcome.json)
        REQUIRE(json_array_append_new(kept, outcome.json) == 0);
    return outcome;
}

#define FORMAT_LINE(line, format)                                                                                      \
    char line[LINE_SIZE];                                                                                              \
    va_list values;                                                                                                    \
    va_start(values, format);                                                                                          \
    vsnprintf(line, sizeof(line), format, values);                                                                     \
    va_end(values)

struct outcome shell(const char *format, ...)
{
    FORMAT_LINE(line, format);
    return run_line(line);
}

struct outcome succeed(const char *format, ...)
{
    FORMAT_LINE(line, format);
    const struct outcome outcome = run_line(line);
    if (outcome.status != 0)
        abandon_test(line, outcome.log, __FILE__, __LINE__);
    count_success();
    return outcome;
}

void assert_fails(int status, const char *cause, const char *format, ...)
{
    static const char listing[] = "find . -type f -exec cksum {} + | sort";
    FORMAT_LINE(line, format);
    const char *before = run_line(listing).output;
    const struct outcome outcome = run_line(line);
    const char *after = run_line(listing).output;
    const bool as_expected = outcome.status == status && occurrences(outcome.log, "starcell: error") == 1 &&
                             strstr(outcome.log, cause) && !*outcome.output && strcmp(before, after) == 0;
    if (!as_expected)
        printf("\n`%s` should fail with status %d and \"%s\". It gave %d and:\n%s%sFiles before:\n%sand after:\n%s",
               line, status, cause, outcome.status, outcome.output, outcome.log, before, after);
    CU_ASSERT(as_expected);
}

void need_memory_cap(void)
{
#ifdef __SANITIZE_ADDRESS__
    skip_test("AddressSanitizer needs the whole address space");
#endif
}

void need_launcher(void)
{
    const char *launcher = getenv("MPIEXEC");
    if (!launcher || !*launcher)
        skip_test("no MPI launcher");
}

void need_gpu(void)
{
    if (shell("starcell evaluate --set 'grid.nb_grid_pts=[8,8]' --set compute.device=gpu").status != 0)
        skip_test("no GPU");
}

const json_t *member(struct outcome outcome, const char *key)
{
    char path[LINE_SIZE], *rest = NULL;
    snprintf(path, sizeof path, "%s", key);
    const json_t *value = outcome.json;
    for (char *name = strtok_r(path, ".", &rest); name; name = strtok_r(NULL, ".", &rest))
        value = json_is_array(value) ? json_array_get(value, strtoul(name, NULL, 10)) : json_object_get(value, name);
    if (!value)
        abandon_test(key, outcome.output, __FILE__, __LINE__);
    return value;
}

double number(struct outcome outcome, const char *key)
{
    const json_t *value = member(outcome, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *word(struct outcome outcome, const char *key)
{
    return json_string_value(member(outcome, key));
}

void assert_same_stiffness(struct outcome found, struct outcome expected, double tolerance)
{
    const size_t size = json_array_size(member(expected, "stiffness"));
    REQUIRE(size >= 3 && json_array_size(member(found, "stiffness")) == size);
    for (size_t i = 0; i < size * size; i++) {
        char key[64];
        snprintf(key, sizeof key, "stiffness.%zu.%zu", i / size, i % size);
        if (!ASSERT_NEAR(number(found, key), number(expected, key), tolerance * number(expected, "stiffness.0.0")))
            return;
    }
}

int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(text, file);
    REQUIRE(fclose(file) == 0);
}

void write_array(const char *path, int nx, int ny, int nz, const double *values)
{
    const struct grid grid = {nz ? 3 : 2, {nx, ny, nz ? nz : 1}, {1, 1, 1}, false};
    struct npy_writer *writer = NULL;
    REQUIRE_OK(npy_create(&writer, path, &grid));
    REQUIRE_OK(npy_write(writer, values, 0, nx));
    REQUIRE_OK(npy_finish(writer));
    npy_destroy(writer);
}

void write_pattern(const char *path, int nx, int ny, int nz, double last)
{
    const int depth = nz ? nz : 1;
    double *values = malloc(sizeof(double) * nx * ny * depth), *next = values;
    REQUIRE(values);
    for (int i = 0; i < nx; i++)
        for (int j = 0; j < ny; j++)
            for (int k = 0; k < depth; k++)
                *next++ =
                    0.5 + 0.2 * sin(2 * M_PI * i / nx) + 0.2 * cos(2 * M_PI * ((double)j / ny + (double)k / depth));
    next[-1] = last;
    write_array(path, nx, ny, nz, values);
    free(values);
}

size_t read_array(const char *path, double *values, size_t capacity)
{
    struct design_file *file = NULL;
    REQUIRE_OK(design_open(&file, path, VALUES_FINITE));
    const struct grid grid = *design_grid(file);
    REQUIRE(grid_points(&grid) <= capacity);
    REQUIRE_OK(design_read(file, values, 0, grid.n[0]));
    design_close(file);
    return grid_points(&grid);
}
