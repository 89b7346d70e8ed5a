#include "io/result/recorded.h"
#include "tests/io/support.h"

#include <math.h>
#include <netcdf.h>
#include <sys/stat.h>

enum { ROOM = 24 * 16 };

static struct settings settings;
static double values[ROOM];

static const char *sample(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "tests/data/netcdf/%s.nc", name);
    return source_path(path);
}

static int read_settings(const char *path)
{
    struct design_file *file = NULL;
    settings_defaults(&settings);
    TRY(design_open(&file, path, VALUES_DENSITY));
    CU_ASSERT(design_is_result(file));
    const int status = design_recorded_settings(file, &settings);
    design_close(file);
    return status;
}

static void assert_refused(const char *path, const char *part)
{
    ASSERT_FAILS(read_design(path, VALUES_DENSITY, values, ROOM), STARCELL_ERR_FORMAT, part);
}

/* The expected values are those that muTopOpt reads back. */
static void reads_the_last_frame_of_mutopopt(void)
{
    REQUIRE_OK(read_design(sample("2d_24x16_frames"), VALUES_DENSITY, values, ROOM));
    CU_ASSERT(values[1] == 0.9778570831383445 && values[ROOM - 1] == 0.9822858273943993);
    REQUIRE_OK(read_design(sample("2d_15x11_single"), VALUES_DENSITY, values, ROOM));
    CU_ASSERT(values[0] == 0.8370552062988281 && values[11] == 0.9401691555976868);
    struct design_file *file = NULL;
    REQUIRE_OK(design_open(&file, sample("3d_8x6x4"), VALUES_DENSITY));
    REQUIRE_OK(design_read(file, values, 7, 1));
    CU_ASSERT(values[23] == 0.5413094088686962 && design_grid(file)->length[1] == 1.5);
    design_close(file);
}

static void takes_settings_from_a_command_line(void)
{
    REQUIRE_OK(read_settings(sample("3d_8x6x4")));
    CU_ASSERT(settings.discretization.element == ELEMENT_P1 && settings.discretization.density == DESIGN_ELEMENT);
    CU_ASSERT(settings.material.simp_exponent == 3 && settings.material.void_ratio == 0.01);
    CU_ASSERT(settings.target.bulk_modulus == 0.12 && settings.grid.domain_lengths.at[0] == 2);
    ASSERT_CLOSE(settings.regularization.weight, 0.013867225487012693, 1e-15);
    CU_ASSERT(settings_at_default(&settings, "output") && settings_at_default(&settings, "initial_density"));

    REQUIRE_OK(read_settings(sample("2d_15x11_single")));
    CU_ASSERT(settings.target.poisson_ratio == -0.2 && isnan(settings.target.bulk_modulus));
    CU_ASSERT(settings.compute.precision == PRECISION_SINGLE && settings_given(&settings, "discretization.density"));
}

static void parses_flags_as_argparse_does(void)
{
    const struct grid grid = {2, {4, 4, 1}, {1, 1, 1}, false};
    const char *line = "'my dir/simulate.py' -n 4 4 --output 'a --eta 9' --pen=4 --solid-nu \"-.25\" --solid-E 1 "
                       "--solid-E 2e3 --cg-tol-start 0.5";
    settings_defaults(&settings);
    REQUIRE_OK(recorded_from_command_line(&settings, line, &grid, true));
    CU_ASSERT(settings.material.simp_exponent == 4 && settings.material.poisson_ratio == -0.25);
    CU_ASSERT(settings.material.young_modulus == 2000 && isnan(settings.regularization.interface_width));
    CU_ASSERT(settings.material.void_ratio == 0 && isnan(settings.inner_solver.tolerance));
    ASSERT_CLOSE(settings.regularization.weight, 1.0 / 3, 1e-15);

    settings_defaults(&settings);
    REQUIRE_OK(recorded_from_command_line(&settings, "simulate.py -n 4 4 --reg-weight 0.5", &grid, false));
    CU_ASSERT(settings.regularization.weight == 0.5);
    REQUIRE_OK(recorded_from_command_line(&settings, "simulate_conduction.py", &grid, false));
    CU_ASSERT(settings.discretization.element == ELEMENT_P1 && settings.material.void_ratio == 1e-8);
}

/* Frames of 3 x 2 values, each filled with a tenth of its number. The file is left open, in define mode. */
static int make_file(int format, const char *second_axis, int frames)
{
    int file = 0;
    int dimensions[3];
    int density = 0;
    REQUIRE(nc_create(temp_path("made.nc"), NC_CLOBBER | format, &file) == NC_NOERR);
    nc_def_dim(file, "frame", NC_UNLIMITED, &dimensions[0]);
    nc_def_dim(file, second_axis, 3, &dimensions[1]);
    nc_def_dim(file, "last", 2, &dimensions[2]);
    nc_def_var(file, "density", NC_DOUBLE, 3, dimensions, &density);
    REQUIRE(nc_enddef(file) == NC_NOERR);
    for (size_t p = 0; p < 6 * (size_t)frames; p++) {
        const size_t frame = p / 6;
        nc_put_var1_double(file, density, (size_t[]){frame, p / 2 % 3, p % 2}, &(double){(double)(frame + 1) / 10});
    }
    REQUIRE(nc_redef(file) == NC_NOERR);
    return file;
}

static const char *finish_file(int file, const char *attribute, const char *text)
{
    nc_put_att_text(file, NC_GLOBAL, attribute, strlen(text), text);
    REQUIRE(nc_close(file) == NC_NOERR);
    return temp_path("made.nc");
}

static void cut(const char *path, off_t bytes)
{
    struct stat status;
    REQUIRE(stat(path, &status) == 0 && truncate(path, status.st_size - bytes) == 0);
}

static void reads_every_format_and_sees_its_end(void)
{
    const int formats[] = {0, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4};
    for (size_t f = 0; f < sizeof formats / sizeof formats[0]; f++) {
        const char *path = finish_file(make_file(formats[f], "nx", 2), "control",
                                       "{\"material\": {\"young_modulus\": 7}, \"compute\": {\"device\": \"rocm\"}}");
        REQUIRE_OK(read_design(path, VALUES_DENSITY, values, ROOM));
        ASSERT_CLOSE(values[5], 0.2, 0);
        REQUIRE_OK(read_settings(path));
        CU_ASSERT(settings.material.young_modulus == 7 && settings_at_default(&settings, "compute"));
        cut(path, 1);
        assert_refused(path, "made.nc is truncated");
    }
}

static void refuses_a_result_cut_anywhere(void)
{
    size_t size = 0;
    const char *whole = read_file(sample("2d_15x11_single"), &size);
    for (size_t kept = 4; kept < size; kept += 7)
        assert_refused(write_bytes("cut.nc", whole, kept), "cut.nc is truncated");
}

static void takes_the_last_whole_frame_of_a_killed_run(void)
{
    const char *last_notice = watch_notices();
    const char *path = finish_file(make_file(NC_64BIT_DATA, "nx", 3), "optimizer_message", "RUNNING (checkpoint");
    cut(path, 8);
    REQUIRE_OK(read_design(path, VALUES_DENSITY, values, ROOM));
    ASSERT_CLOSE(values[5], 0.2, 0);
    ASSERT_CONTAINS(last_notice, "using frame 2 of 3");

    const int file = make_file(NC_64BIT_DATA, "nx", 1);
    nc_enddef(file);
    nc_put_var1_double(file, 0, (size_t[]){1, 0, 0}, &(double){0.9});
    nc_redef(file);
    REQUIRE_OK(read_design(finish_file(file, "note", ""), VALUES_DENSITY, values, ROOM));
    ASSERT_CLOSE(values[0], 0.1, 0);
}

static void refuses_what_it_would_misread(void)
{
    assert_refused(finish_file(make_file(0, "nx", 0), "note", ""), "holds no design");
    assert_refused(finish_file(make_file(0, "ny", 1), "note", ""), "the order must be frame, nx, ny, nz");
    int file = make_file(0, "nx", 1);
    nc_rename_var(file, 0, "temperature");
    assert_refused(finish_file(file, "note", ""), "no variable named density");
    file = make_file(0, "nx", 1);
    nc_put_att_int(file, NC_GLOBAL, "starcell_format_version", NC_INT, 1, (int[]){3});
    assert_refused(finish_file(file, "note", ""), "has format version 3, but this starcell reads versions up to 2");
    file = make_file(0, "nx", 1);
    nc_put_att_int(file, NC_GLOBAL, "nb_grid_pts", NC_INT, 2, (int[]){2, 3});
    assert_refused(finish_file(file, "note", ""), "gives 2 points along x, but density has 3");
    ASSERT_FAILS(read_settings(finish_file(make_file(0, "nx", 1), "control", "{\"material\": {\"plane\": 1}}")),
                 STARCELL_ERR_FORMAT, "made.nc, attribute control: material.plane is 1; it must be");
}

static void says_when_no_settings_are_recorded(void)
{
    const char *last_notice = watch_notices();
    REQUIRE_OK(read_settings(finish_file(make_file(0, "nx", 1), "note", "")));
    ASSERT_CONTAINS(last_notice, "records no material");
    CU_ASSERT(settings.grid.nb_grid_pts.count == 2 && settings.grid.nb_grid_pts.at[0] == 3);
}

static void takes_no_name_for_a_url(void)
{
    char url[4200];
    snprintf(url, sizeof url, "file://%s#mode=bytes", sample("3d_8x6x4"));
    assert_refused(url, "No such file");
}

int main(void)
{
    const struct test tests[] = {
        TEST(reads_the_last_frame_of_mutopopt), TEST(takes_settings_from_a_command_line),
        TEST(parses_flags_as_argparse_does),    TEST(reads_every_format_and_sees_its_end),
        TEST(refuses_a_result_cut_anywhere),    TEST(takes_the_last_whole_frame_of_a_killed_run),
        TEST(refuses_what_it_would_misread),    TEST(says_when_no_settings_are_recorded),
        TEST(takes_no_name_for_a_url)};
    return RUN_TESTS("result_read", tests);
}
