#include "tests/harness.h"

#include "base/error.h"

#include <CUnit/Basic.h>
#include <ftw.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77, EXIT_BROKEN = 99, MESSAGE_SIZE = 4096, OPEN_FOLDERS = 16 };

static const struct test *running;
static jmp_buf end_of_case;
static bool was_skipped;

static _Noreturn void give_up(const char *what)
{
    perror(what);
    exit(EXIT_BROKEN);
}

static bool record(bool holds, const char *message, const char *file, int line)
{
    return CU_assertImplementation(holds, (unsigned)line, message, file, "", CU_FALSE);
}

bool assert_close(double found, double expected, double relative, double absolute, const char *what, const char *file,
                  int line)
{
    const double error = fabs(found - expected), allowed = absolute + relative * fabs(expected);
    if (found == expected || (isfinite(error) && error <= allowed))
        return record(true, what, file, line);
    char message[MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s is %.17g, expected %.17g: off by %.3g, allowed %.3g", what, found, expected,
             error, allowed);
    return record(false, message, file, line);
}

bool assert_contains(const char *text, const char *part, const char *file, int line)
{
    char message[MESSAGE_SIZE];
    snprintf(message, sizeof message, "\"%s\" is not in \"%s\"", part, text ? text : "(null)");
    return record(text && strstr(text, part), message, file, line);
}

void count_success(void)
{
    if (running)
        record(true, "", __FILE__, __LINE__);
}

const char *library_error(void)
{
    return error_message();
}

void abandon_test(const char *what, const char *cause, const char *file, int line)
{
    char message[MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s failed%s%s", what, *cause ? ": " : "", cause);
    if (!running) {
        fprintf(stderr, "%s:%d: %s\n", file, line, message);
        exit(EXIT_FAILURE);
    }
    record(false, message, file, line);
    longjmp(end_of_case, 1);
}

void skip_test(const char *reason)
{
    printf("skipped (%s) ", reason);
    if (!running) {
        putchar('\n');
        exit(EXIT_SKIPPED);
    }
    was_skipped = true;
    longjmp(end_of_case, 1);
}

static void run_case(void)
{
    const unsigned asserts_before = CU_get_number_of_asserts();
    was_skipped = false;
    if (setjmp(end_of_case) == 0)
        running->function();
    if (!was_skipped && CU_get_number_of_asserts() == asserts_before)
        record(false, "the case asserts nothing", __FILE__, __LINE__);
}

static const struct test *all_tests;
static unsigned skipped_count;

static void run_current_case(void)
{
    for (running = all_tests; strcmp(running->name, CU_get_current_test()->pName) != 0;)
        running++;
    const unsigned failures_before = CU_get_number_of_failures();
    run_case();
    skipped_count += was_skipped && CU_get_number_of_failures() == failures_before;
}

int run_tests(const char *suite_name, const struct test *tests, size_t count)
{
    const char *filter = getenv("TEST_FILTER");
    CU_set_error_action(CUEA_ABORT);
    CU_initialize_registry();
    CU_pSuite suite = CU_add_suite(suite_name, NULL, NULL);
    all_tests = tests;
    for (size_t i = 0; i < count; i++)
        if (!filter || strstr(tests[i].name, filter))
            CU_add_test(suite, tests[i].name, run_current_case);

    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    running = NULL;
    const unsigned failed = CU_get_number_of_tests_failed();
    const unsigned passed = CU_get_number_of_tests_run() - failed - skipped_count;
    CU_cleanup_registry();

    printf("Cases: %u passed, %u failed, %u skipped\n", passed, failed, skipped_count);
    if (failed > 0)
        return EXIT_FAILURE;
    return passed > 0 ? EXIT_SUCCESS : EXIT_SKIPPED;
}

/* Paths stay on a list, so that leak checkers see them as reachable. */
static const char *join_path(const char *folder, const char *name)
{
    static struct path {
        struct path *next;
        char text[];
    } * paths;
    const size_t size = strlen(folder) + strlen(name) + 2;
    struct path *path = malloc(sizeof *path + size);
    if (!path)
        give_up(name);
    snprintf(path->text, size, "%s/%s", folder, name);
    path->next = paths;
    paths = path;
    return path->text;
}

static char temp_folder[MESSAGE_SIZE];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_temp_folder(void)
{
    nftw(temp_folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *temp_path(const char *name)
{
    if (!*temp_folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(temp_folder, sizeof temp_folder, "%s/starcell-test-XXXXXX", parent && *parent ? parent : "/tmp");
        if (!mkdtemp(temp_folder) || atexit(remove_temp_folder) != 0)
            give_up(temp_folder);
    }
    return join_path(temp_folder, name);
}

const char *source_path(const char *name)
{
    return join_path(SOURCE_DIR, name);
}
