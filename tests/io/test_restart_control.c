#include "io/result/restart_control.h"
#include "tests/io/support.h"
#include "tests/settings/control_file.h"

#include <errno.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>

static struct settings settings;

/* As on a cluster's file system without locks. */
int flock(int fd, int operation)
{
    (void)fd;
    (void)operation;
    errno = ENOSYS;
    return -1;
}

static void prepare_restart(const char *result)
{
    settings_defaults(&settings);
    REQUIRE_OK(control_set(&settings, "output.restart_control", temp_path("restart.json")));
    REQUIRE_OK(control_set(&settings, "output.file", result));
}

static void numbers_restarts(void)
{
    static const char *const names[][2] = {{"out/a_-0.3.nc", "out/a_-0.3.restart1.nc"},
                                           {"a.restart9.nc", "a.restart10.nc"},
                                           {"a.restart.nc", "a.restart.restart1.nc"},
                                           {"v1.restart1/a7", "v1.restart1/a7.restart1"}};
    for (size_t n = 0; n < sizeof names / sizeof names[0]; n++) {
        prepare_restart(names[n][0]);
        REQUIRE_OK(control_write_restart(&settings, NULL, false));
        REQUIRE_OK(apply_control_file(&settings, temp_path("restart.json")));
        CU_ASSERT_STRING_EQUAL(settings.initial_density.source, names[n][0]);
        CU_ASSERT_STRING_EQUAL(settings.output.file, names[n][1]);
    }
    const char *text = read_file(temp_path("restart.json"), NULL);
    const char *const foreign[] = {"load_cases", "double_well", "coarse_grids", "tiles",     "multigrid",
                                   "auto",       "$schema",     "constraints",  "constants", "plane"};
    for (size_t f = 0; f < sizeof foreign / sizeof foreign[0]; f++)
        CU_ASSERT_PTR_NULL(strstr(text, foreign[f]));
}

static void restart_spares_other_files(void)
{
    const char *last_notice = watch_notices();
    const char *path = write_string("restart.json", "{}");
    prepare_restart("a.nc");
    REQUIRE_OK(control_check_restart(&settings));
    REQUIRE_OK(control_write_restart(&settings, temp_path("./restart.json"), false));
    CU_ASSERT_STRING_EQUAL(read_file(path, NULL), "{}");
    ASSERT_CONTAINS(last_notice, "own control file");

    REQUIRE_OK(control_set(&settings, "initial_density.source", source_path("tests/data/netcdf/3d_8x6x4.nc")));
    REQUIRE_OK(control_write_restart(&settings, path, true));
    ASSERT_CONTAINS(read_file(path, NULL), "a.restart1.nc");

    prepare_restart(temp_path("./restart.json"));
    ASSERT_FAILS(control_check_restart(&settings), STARCELL_ERR_ARGUMENT, "and output.file are both");
    REQUIRE_OK(control_set(&settings, "output.restart_control", temp_path("none/restart.json")));
    ASSERT_FAILS(control_check_restart(&settings), STARCELL_ERR_ARGUMENT, "output.restart_control: cannot write");
}

static void enter_folder(const char *name)
{
    REQUIRE(mkdir(temp_path(name), S_IRWXU) == 0 && chdir(temp_path(name)) == 0);
    settings_defaults(&settings);
}

static int write_restart_for(const char *result, const char *seed)
{
    TRY(control_set(&settings, "output.file", result));
    TRY(control_set(&settings, "initial_density.seed", seed));
    return control_write_restart(&settings, NULL, false);
}

static void assert_continues(const char *control, const char *result)
{
    struct settings found;
    settings_defaults(&found);
    REQUIRE_OK(apply_control_file(&found, control));
    CU_ASSERT_STRING_EQUAL(found.initial_density.source, result);
}

static size_t file_count(void)
{
    glob_t found;
    REQUIRE(glob("*", 0, NULL, &found) == 0);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void a_displaced_file_is_kept_once(void)
{
    enter_folder("displaced");
    const char *last_notice = watch_notices();
    write_string("displaced/restart.json", "my notes");
    REQUIRE_OK(write_restart_for("a.nc", "1"));
    ASSERT_CONTAINS(last_notice, "/restart.kept.json");
    CU_ASSERT_STRING_EQUAL(read_file("restart.kept.json", NULL), "my notes");
    for (int round = 0; round < 3; round++) {
        REQUIRE_OK(write_restart_for("b.nc", "1"));
        ASSERT_CONTAINS(last_notice, "that of a.nc; it is kept as");
        REQUIRE_OK(write_restart_for("a.nc", round == 1 ? "2" : "1"));
    }
    assert_continues("restart.a.json", "a.nc");
    assert_continues("restart.a.2.json", "a.nc");
    assert_continues("restart.b.json", "b.nc");
    CU_ASSERT_EQUAL(file_count(), 5);

    last_notice = watch_notices();
    REQUIRE_OK(write_restart_for("./a.nc", "3"));
    REQUIRE_OK(apply_control_file(&settings, "restart.json"));
    REQUIRE_OK(control_write_restart(&settings, "restart.json", true));
    assert_continues("restart.json", "./a.restart1.nc");
    CU_ASSERT_STRING_EQUAL(last_notice, "");
    CU_ASSERT_EQUAL(file_count(), 5);
}

static void simultaneous_runs_lose_no_control(void)
{
    enum { RUNS = 16 };
    enter_folder("array");
    int gate[2];
    char result[32], control[32];
    REQUIRE(pipe(gate) == 0);
    for (int run = 0; run < RUNS; run++) {
        snprintf(result, sizeof result, "r%d.nc", run);
        if (fork() == 0) {
            close(gate[1]);
            _exit(read(gate[0], control, 1) == 0 ? write_restart_for(result, "1") : EXIT_FAILURE);
        }
    }
    close(gate[0]);
    close(gate[1]);
    for (int run = 0, status = 0; run < RUNS; run++)
        CU_ASSERT(wait(&status) > 0 && status == 0);
    for (int run = 0; run < RUNS; run++) {
        snprintf(result, sizeof result, "r%d.nc", run);
        snprintf(control, sizeof control, "restart.r%d.json", run);
        assert_continues(exists(control) ? control : "restart.json", result);
    }
    CU_ASSERT_EQUAL(file_count(), RUNS);
}

int main(void)
{
    const struct test tests[] = {TEST(numbers_restarts), TEST(restart_spares_other_files),
                                 TEST(a_displaced_file_is_kept_once), TEST(simultaneous_runs_lose_no_control)};
    return RUN_TESTS("restart control", tests);
}
