/* A thin layer over CUnit. A test program ends with
 *
 *     int main(void)
 *     {
 *         const struct test tests[] = {TEST(reads_a_header), TEST(refuses_a_short_file)};
 *         return RUN_TESTS("npy", tests);
 *     }
 *
 * With TEST_FILTER set, only the cases whose names contain it run. */
#ifndef STARCELL_TESTS_HARNESS_H
#define STARCELL_TESTS_HARNESS_H

#include <CUnit/CUnit.h>
#include <stdbool.h>
#include <stddef.h>

struct test {
    const char *name;
    void (*function)(void);
};

#define TEST(function) ((struct test){#function, function})
#define RUN_TESTS(suite, tests) run_tests(suite, tests, sizeof(tests) / sizeof((tests)[0]))

/* Prints CUnit's summary and returns the exit status: 1 if a case failed or asserted nothing, 77 if all were skipped.
 */
int run_tests(const char *suite, const struct test *tests, size_t count);

/* Ends the running case and counts it as skipped. Outside a case, ends the program with status 77. */
_Noreturn void skip_test(const char *reason);

/* |found - expected| <= tolerance |expected|. Like ASSERT_NEAR, prints both values on failure and fails on NaN. */
#define ASSERT_CLOSE(found, expected, tolerance) assert_close(found, expected, tolerance, 0, #found, __FILE__, __LINE__)
/* |found - expected| <= tolerance */
#define ASSERT_NEAR(found, expected, tolerance) assert_close(found, expected, 0, tolerance, #found, __FILE__, __LINE__)
#define ASSERT_CONTAINS(text, part) assert_contains(text, part, __FILE__, __LINE__)

/* Ends the case unless `condition` holds. Unlike with CU_ASSERT_FATAL, static analysis sees that it does. */
#define REQUIRE(condition) ((condition) ? count_success() : abandon_test(#condition, "", __FILE__, __LINE__))
/* Ends the case, with the library's error message, unless `call` returns STARCELL_OK. */
#define REQUIRE_OK(call) ((call) == 0 ? count_success() : abandon_test(#call, library_error(), __FILE__, __LINE__))

/* `name` in a folder of this process's own, which is removed at exit. The string lasts until then. */
const char *temp_path(const char *name);
/* `name` relative to the top of the source tree. The string lasts until exit. */
const char *source_path(const char *name);

/* Behind the macros above. */
bool assert_close(double found, double expected, double relative, double absolute, const char *what, const char *file,
                  int line);
bool assert_contains(const char *text, const char *part, const char *file, int line);
void count_success(void);
const char *library_error(void);
_Noreturn void abandon_test(const char *what, const char *cause, const char *file, int line);

#endif
