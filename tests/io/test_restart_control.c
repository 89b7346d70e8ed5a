#include "io/result/restart_control.h"
#include "tests/io/support.h"
#include "tests/settings/control_file.h"

static struct settings settings;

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

int main(void)
{
    const struct test tests[] = {TEST(numbers_restarts), TEST(restart_spares_other_files)};
    return RUN_TESTS("restart control", tests);
}
