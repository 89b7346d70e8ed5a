#include "io/result/result.h"
#include "io/volume/view.h"
#include "settings/control.h"
#include "settings/resolve.h"
#include "tests/io/support.h"

#include <math.h>
#include <netcdf.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* Two planes are more than the writer encodes at once. */
enum { NX = 6, NY = 150, NZ = 140, PLANE = NY * NZ, POINTS = NX * PLANE };

static const struct grid grid = {3, {NX, NY, NZ}, {2, 1, 1}, false};
static const struct result_outcome outcome = {true, "CONVERGENCE", 9, 0.25, 1.5, {0}};
static struct settings settings;
static double values[POINTS];
static double numbers[1 << 13];

static int create(struct result **result, const char *control)
{
    settings_defaults(&settings);
    TRY(control_read_text(&settings, control, "test"));
    TRY(control_set(&settings, "output.file", temp_path("result.nc")));
    struct plan plan;
    plan_resolve(&plan, &settings, &grid);
    plan.run.printable = settings_printable(&settings);
    return result_create(result, &settings, &plan, &(struct result_origin){.version = "1.2.3"});
}

/* Exact in float32. */
static double density(int iteration, int point)
{
    return (iteration + point) % 1024 / 1024.0;
}

static int write_planes(struct result *result, int iteration, int count)
{
    for (int p = 0; p < POINTS; p++)
        values[p] = density(iteration, p);
    for (int first = 0; first < count; first += 2)
        TRY(result_write_planes(result, values + first * PLANE, first, 2));
    return STARCELL_OK;
}

static int write_frame(struct result *result, int iteration)
{
    struct voigt_matrix stiffness = {{{0}}};
    for (int a = 0; a < MAX_STRAINS; a++)
        stiffness.at[a][a] = a + 1;
    TRY(write_planes(result, iteration, NX));
    return result_end_frame(
        result, &(struct result_frame){iteration, iteration ? &stiffness : NULL, {1, 2, 3, 0.4}, NULL, 0, false});
}

static void add_steps(struct result *result, int first, int last)
{
    for (int step = first; step <= last; step++)
        REQUIRE_OK(result_add_step(result, &(struct result_step){1.0 / step, 0.5, 7, {1, 2, 3, 0.4}, step, 2 * step}));
}

static void assert_design(int iteration)
{
    memset(values, 0, sizeof values);
    REQUIRE_OK(read_design(temp_path("result.nc"), VALUES_DENSITY, values, POINTS));
    int wrong = 0;
    for (int p = 0; p < POINTS; p++)
        wrong += values[p] != density(iteration, p);
    CU_ASSERT_EQUAL(wrong, 0);
}

static int open_result(void)
{
    int file = 0;
    REQUIRE(nc_open(temp_path("result.nc"), NC_NOWRITE, &file) == NC_NOERR);
    return file;
}

/* Into `numbers`; returns their count. */
static size_t read_attribute(int file, const char *name)
{
    size_t length = 0;
    REQUIRE(nc_inq_attlen(file, NC_GLOBAL, name, &length) == NC_NOERR && length <= sizeof numbers / sizeof *numbers);
    REQUIRE(nc_get_att_double(file, NC_GLOBAL, name, numbers) == NC_NOERR);
    return length;
}

static void read_variable(int file, const char *name)
{
    int variable = 0;
    REQUIRE(nc_inq_varid(file, name, &variable) == NC_NOERR && nc_get_var_double(file, variable, numbers) == NC_NOERR);
}

/* Each name is followed by a letter for its type: text, int or double. */
static void assert_attribute_order(int file)
{
    char found[2048] = "";
    char name[NC_MAX_NAME + 1];
    for (int a = 0; nc_inq_attname(file, NC_GLOBAL, a, name) == NC_NOERR; a++) {
        nc_type type = NC_NAT;
        nc_inq_atttype(file, NC_GLOBAL, name, &type);
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s:%c ", name, "??t?i?d?????"[type]);
    }
    CU_ASSERT_STRING_EQUAL(
        found, "creation_date:t creation_time:t last_modified_date:t last_modified_time:t muGrid_version_info:t "
               "muGrid_git_hash:t muGrid_description:t muGrid_git_branch_is_dirty:t target_K:d target_G:d target_E:d "
               "target_nu:d domain_lengths:d nb_grid_pts:i precision:t device_memory:t gpu_aware_mpi:t command_line:t "
               "control:t mugrid_version:t mutopopt_version:t dump_every:i converged:i optimizer_message:t "
               "nb_iterations:i nb_optimizer_steps:i final_objective:d final_max_gradient:d lbfgs_objective_history:d "
               "lbfgs_volume_fraction_history:d lbfgs_cg_iters_history:i hv_cg_iters_history:i effective_K_history:d "
               "effective_G_history:d effective_E_history:d effective_nu_history:d frame_iterations:i "
               "starcell_stages_left:i starcell_format_version:i starcell_version:t ");
}

static void writes_the_layout_of_mutopopt(void)
{
    struct result *result = NULL;
    REQUIRE_OK(create(&result, "{\"output\": {\"dump_every\": 2}, \"optimizer\": {\"max_iterations\": 10}}"));
    REQUIRE_OK(write_frame(result, 0));
    add_steps(result, 1, 2);
    REQUIRE_OK(write_frame(result, 2));

    int file = open_result();
    char text[257] = "";
    CU_ASSERT(read_attribute(file, "lbfgs_objective_history") == 11 && numbers[1] == 0.5 && isnan(numbers[2]));
    CU_ASSERT(read_attribute(file, "frame_iterations") == 12 && numbers[1] == 2 && numbers[2] == -1);
    CU_ASSERT(read_attribute(file, "nb_optimizer_steps") == 1 && numbers[0] == -1);
    CU_ASSERT(nc_get_att_text(file, NC_GLOBAL, "optimizer_message", text) == NC_NOERR && strlen(text) == 256);
    ASSERT_CONTAINS(text, "RUNNING (checkpoint at iteration 2) ");
    nc_close(file);

    add_steps(result, 3, 3);
    REQUIRE_OK(write_frame(result, 3));
    REQUIRE_OK(result_finish(result, &outcome));
    result_destroy(result);
    assert_design(3);

    file = open_result();
    int format = 0;
    size_t length = 0;
    CU_ASSERT(nc_inq_format(file, &format) == NC_NOERR && format == NC_FORMAT_CDF5);
    CU_ASSERT(nc_inq_attlen(file, 0, "unit", &length) == NC_NOERR && length == strlen("no unit provided"));
    assert_attribute_order(file);
    CU_ASSERT(read_attribute(file, "hv_cg_iters_history") == 3 && numbers[2] == 6);
    CU_ASSERT(read_attribute(file, "effective_nu_history") == 3 && numbers[0] == 0.4);
    CU_ASSERT(read_attribute(file, "frame_iterations") == 3 && numbers[2] == 3);
    CU_ASSERT(read_attribute(file, "final_objective") == 1 && numbers[0] == 0.25);
    read_attribute(file, "target_E");
    ASSERT_CLOSE(numbers[0], 9 * 0.1 * 0.05 / (3 * 0.1 + 0.05), 1e-14);
    read_variable(file, "effective_G");
    CU_ASSERT(isnan(numbers[0]) && numbers[2] == 2);
    /* The fourth case is xy, whose Voigt index is the sixth. */
    read_variable(file, "applied_deformation_gradient");
    CU_ASSERT(numbers[0] == 1.01 && numbers[3 * 9] == 1 && numbers[3 * 9 + 1] == 0.005);
    read_variable(file, "homogenized_stress");
    CU_ASSERT(isnan(numbers[0]));
    ASSERT_CLOSE(numbers[(6 + 3) * 9 + 1], 0.06, 1e-14);
    nc_close(file);
}

static void records_its_settings(void)
{
    struct result *result = NULL;
    REQUIRE_OK(create(&result, "{\"compute\": {\"precision\": \"single\"}, \"target\": {\"load_cases\": [{\"strain\": "
                               "[[1,0,0],[0,0,0],[0,0,0]], \"stress\": [[2,0,0],[0,0,0],[0,0,0]]}]}}"));
    REQUIRE_OK(write_frame(result, 0));
    REQUIRE_OK(result_finish(result, &outcome));
    result_destroy(result);
    assert_design(0);

    const int file = open_result();
    nc_type type = NC_NAT;
    CU_ASSERT(nc_inq_vartype(file, 0, &type) == NC_NOERR && type == NC_FLOAT);
    CU_ASSERT(read_attribute(file, "dump_every") == 1 && numbers[0] == -1);
    nc_close(file);
    struct design_file *design = NULL;
    settings_defaults(&settings);
    REQUIRE_OK(design_open(&design, temp_path("result.nc"), VALUES_DENSITY));
    REQUIRE_OK(design_recorded_settings(design, &settings));
    design_close(design);
    CU_ASSERT(settings.target.load_cases.count == 1 && settings.target.load_cases.at[0].stress[0][0] == 2);
    CU_ASSERT(settings.grid.domain_lengths.at[0] == 2 && settings.compute.precision == PRECISION_SINGLE);
}

static double format_version(void)
{
    const int file = open_result();
    REQUIRE(read_attribute(file, "starcell_format_version") == 1);
    nc_close(file);
    return numbers[0];
}

static bool holds_part(void)
{
    struct design_file *design = NULL;
    REQUIRE_OK(design_open(&design, temp_path("result.nc"), VALUES_DENSITY));
    const bool is_part = design_is_part(design);
    design_close(design);
    return is_part;
}

/* The level set is the density of iteration 5, less a half. */
static void write_part(struct result *result)
{
    const struct result_frame frame = {0};
    REQUIRE_OK(write_planes(result, 1, NX));
    for (int p = 0; p < POINTS; p++)
        values[p] = density(5, p) - 0.5;
    REQUIRE_OK(result_write_level_set(result, values, 0, 2));
    CU_ASSERT_EQUAL(result_end_frame(result, &frame), STARCELL_ERR_ARGUMENT);
    REQUIRE_OK(result_write_level_set(result, values + 2 * PLANE, 2, NX - 2));
    REQUIRE_OK(result_end_frame(result, &frame));
}

static void assert_margin(struct view_request request, double expected)
{
    struct design_file *design = NULL;
    struct view *view = NULL;
    REQUIRE_OK(design_open(&design, temp_path("result.nc"), VALUES_DENSITY));
    REQUIRE_OK(view_create(&view, design, &request));
    const int last = view_grid(view)->n[0] - 1;
    REQUIRE_OK(view_read(view, values, last, 1));
    view_set_values(view, VIEW_MARGIN);
    REQUIRE_OK(view_read(view, values, last, 1));
    ASSERT_CLOSE(values[3], expected, 0);
    view_destroy(view);
    design_close(design);
}

static void only_a_part_has_a_level_set(void)
{
    struct result *result = NULL;
    REQUIRE_OK(create(&result, "{}"));
    REQUIRE_OK(write_frame(result, 0));
    ASSERT_FAILS(result_write_level_set(result, values, 0, NX), STARCELL_ERR_ARGUMENT, "a grey run");
    result_destroy(result);
    CU_ASSERT(format_version() == 1 && !holds_part());

    REQUIRE_OK(create(&result, "{\"constraints\": {\"minimum_feature\": 0.1}, \"output\": {\"dump_every\": 1},"
                               "\"compute\": {\"precision\": \"single\"}}"));
    write_part(result);
    CU_ASSERT(format_version() == 2 && holds_part());
    REQUIRE_OK(write_frame(result, 2));
    CU_ASSERT_FALSE(holds_part());
    write_part(result);
    REQUIRE_OK(result_finish(result, &outcome));
    result_destroy(result);
    assert_design(1);
    const int point = (NX - 1) * PLANE + 3;
    assert_margin((struct view_request){.level_set_scale = 1}, density(5, point) - 0.5);
    assert_margin((struct view_request){.level_set_scale = 2, .invert = true, .mirror = true}, 1 - 2 * density(5, 3));
    assert_margin((struct view_request){.threshold = 0.25}, density(1, point) - 0.25);
}

static void lets_histories_grow(void)
{
    const char *const controls[] = {"{\"optimizer\": {\"max_iterations\": 1e18}}",
                                    "{\"optimizer\": {\"max_iterations\": 1e18}, \"output\": {\"dump_every\": 1500}}"};
    for (int dumps = 0; dumps < 2; dumps++) {
        struct result *result = NULL;
        REQUIRE_OK(create(&result, controls[dumps]));
        for (int step = 0; step < 4500; step += 1500) {
            if (dumps)
                REQUIRE_OK(write_frame(result, step));
            add_steps(result, step + 1, step + 1500);
        }
        REQUIRE_OK(write_frame(result, 4500));
        REQUIRE_OK(result_finish(result, &outcome));
        result_destroy(result);
        assert_design(4500);
        const int file = open_result();
        CU_ASSERT(read_attribute(file, "lbfgs_cg_iters_history") == 4500 && numbers[4499] == 4500);
        CU_ASSERT(nc_get_var1_double(file, 0, (size_t[]){dumps, 0, 0, 5}, numbers) == NC_NOERR);
        ASSERT_CLOSE(numbers[0], density(dumps ? 1500 : 4500, 5), 0);
        nc_close(file);
    }
}

static void keeps_an_earlier_result_until_a_frame_is_whole(void)
{
    const char *path = write_string("result.nc", "earlier");
    struct result *result = NULL;
    struct result *rival = NULL;
    REQUIRE_OK(create(&result, "{}"));
    REQUIRE_OK(write_planes(result, 0, 4));
    ASSERT_FAILS(create(&rival, "{}"), STARCELL_ERR_ARGUMENT, "another run is writing it");
    ASSERT_FAILS(result_finish(result, &outcome), STARCELL_ERR_ARGUMENT, "without a whole last frame");
    result_destroy(result);
    CU_ASSERT_STRING_EQUAL(read_file(path, NULL), "earlier");
    CU_ASSERT_FALSE(exists(temp_path("result.nc.starcell-part")));

    REQUIRE_OK(create(&result, "{\"output\": {\"dump_every\": 1}}"));
    REQUIRE_OK(write_frame(result, 0));
    ASSERT_FAILS(create(&rival, "{}"), STARCELL_ERR_ARGUMENT, "another run is writing it");
    REQUIRE_OK(write_planes(result, 1, 4));
    result_destroy(result);
    assert_design(0);
    const int file = open_result();
    size_t frames = 0;
    CU_ASSERT(nc_inq_dimlen(file, 0, &frames) == NC_NOERR && frames == 1);
    nc_close(file);
}

static void a_lone_frame_is_replaced_whole(void)
{
    struct result *result = NULL;
    struct result *rival = NULL;
    REQUIRE_OK(create(&result, "{\"optimizer\": {\"max_iterations\": 1e18}}"));
    for (int step = 700; step <= 2100; step += 700) {
        add_steps(result, step - 699, step);
        REQUIRE_OK(write_frame(result, step));
        assert_design(step);
        ASSERT_FAILS(create(&rival, "{}"), STARCELL_ERR_ARGUMENT, "another run is writing it");
    }
    REQUIRE_OK(write_planes(result, 1, 4));
    assert_design(2100);
    result_destroy(result);
    assert_design(2100);
    CU_ASSERT_FALSE(exists(temp_path("result.nc.starcell-part")));
    const int file = open_result();
    size_t frames = 0;
    CU_ASSERT(nc_inq_dimlen(file, 0, &frames) == NC_NOERR && frames == 1);
    CU_ASSERT(read_attribute(file, "lbfgs_cg_iters_history") == 2100 && numbers[2099] == 2100);
    nc_close(file);
}

/* Writes frames 0 and 1 in another process, which `end` ends. Returns its wait status. */
static int run_apart(void (*end)(struct result *))
{
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        struct result *result = NULL;
        if (create(&result, "{\"output\": {\"dump_every\": 1, \"flush_frames\": false}}") == STARCELL_OK &&
            write_frame(result, 0) == STARCELL_OK && write_frame(result, 1) == STARCELL_OK)
            end(result);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}

static void die_within_a_frame(struct result *result)
{
    if (write_planes(result, 2, 4) == STARCELL_OK)
        raise(SIGKILL);
}

static void run_out_of_space(struct result *result)
{
    const rlim_t limit = 5 * sizeof values / 2;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit});
    const int status = write_frame(result, 2);
    result_destroy(result);
    _exit(status);
}

static void survives_a_kill_and_a_full_disk(void)
{
    temp_path("result.nc"); /* so that both processes use one folder */
    int status = run_apart(die_within_a_frame);
    CU_ASSERT(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    assert_design(1);
    status = run_apart(run_out_of_space);
    CU_ASSERT(WIFEXITED(status) && WEXITSTATUS(status) == STARCELL_ERR_IO);
    assert_design(1);
}

int main(void)
{
    const struct test tests[] = {TEST(writes_the_layout_of_mutopopt),
                                 TEST(records_its_settings),
                                 TEST(only_a_part_has_a_level_set),
                                 TEST(lets_histories_grow),
                                 TEST(keeps_an_earlier_result_until_a_frame_is_whole),
                                 TEST(a_lone_frame_is_replaced_whole),
                                 TEST(survives_a_kill_and_a_full_disk)};
    return RUN_TESTS("result", tests);
}
