/* The other tests mean something only if the harness can fail. Each case runs one case of its own in a child. */
#include "tests/harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void is_close(void)
{
    ASSERT_CLOSE(1000.5, 1000.0, 1e-3);
}

static void is_far(void)
{
    ASSERT_NEAR(1000.5, 1000.0, 1e-3);
}

static void is_nan(void)
{
    ASSERT_CLOSE(NAN, 1.0, 1.0);
}

static void expects_infinity(void)
{
    ASSERT_CLOSE(1.0, INFINITY, 1e-3);
}

static void lacks_text(void)
{
    ASSERT_CONTAINS("void ratio", "penalty");
}

static void stops_early(void)
{
    REQUIRE_OK(2);
    abort();
}

static void asserts_nothing(void)
{
}

static void skips(void)
{
    skip_test("on purpose");
}

static void fails_then_skips(void)
{
    is_far();
    skips();
}

static int exit_status(const char *name)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        if (freopen("/dev/null", "w", stdout) && setenv("TEST_FILTER", name, 1) == 0)
            execl("/proc/self/exe", "test_harness", "child", NULL);
        abort();
    }
    int status = 0;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void success_and_skip_have_their_statuses(void)
{
    CU_ASSERT_EQUAL(exit_status("is_close"), 0);
    CU_ASSERT_EQUAL(exit_status("only_skips"), 77);
}

static void every_kind_of_failure_fails(void)
{
    CU_ASSERT_EQUAL(exit_status("is_far"), 1);
    CU_ASSERT_EQUAL(exit_status("is_nan"), 1);
    CU_ASSERT_EQUAL(exit_status("expects_infinity"), 1);
    CU_ASSERT_EQUAL(exit_status("lacks_text"), 1);
    CU_ASSERT_EQUAL(exit_status("stops_early"), 1);
    CU_ASSERT_EQUAL(exit_status("asserts_nothing"), 1);
    CU_ASSERT_EQUAL(exit_status("fails_then_skips"), 1);
}

int main(int argc, char **argv)
{
    const struct test children[] = {TEST(is_close),         TEST(is_far),          TEST(is_nan),
                                    TEST(expects_infinity), TEST(lacks_text),      TEST(stops_early),
                                    TEST(asserts_nothing),  {"only_skips", skips}, TEST(fails_then_skips)};
    if (argc > 1)
        return RUN_TESTS(argv[1], children);
    const struct test tests[] = {TEST(success_and_skip_have_their_statuses), TEST(every_kind_of_failure_fails)};
    return RUN_TESTS("harness", tests);
}
