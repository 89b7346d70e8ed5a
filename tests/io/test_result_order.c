/* A kill can end a write between any two pages. So this program has its own write, which goes page by page and reads
 * the result with netCDF-C after each. */
#include "io/result/result.h"
#include "settings/control.h"
#include "settings/resolve.h"
#include "tests/io/support.h"

#include <math.h>
#include <netcdf.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum { PAGE = 4096, NX = 40, NY = 31, POINTS = NX * NY, MAX_STEPS = 4096, MAX_FRAMES = 16, CASE_ENTRIES = 3 * 2 * 2 };

static const char ending[] = "CONVERGENCE";

static struct watch {
    const char *path;                   /* NULL while nothing is watched */
    int iterations[MAX_FRAMES], frames; /* that have been begun */
    bool appends, printable;
    int saved; /* the iteration that the file has reached, or -1 */
    int looks, faults;
    size_t bytes;
    bool count_unsynced, rest_unsynced; /* the first page of the published file, and the others */
    int unordered;                      /* times that both were */
} watch;

static double density(int iteration, int point)
{
    return 1 + iteration + point / 2048.0;
}

static size_t read_numbers(int file, const char *name, double values[MAX_STEPS])
{
    size_t length = 0;
    const bool found = !nc_inq_attlen(file, NC_GLOBAL, name, &length) && length <= MAX_STEPS &&
                       !nc_get_att_double(file, NC_GLOBAL, name, values);
    return found ? length : 0;
}

static bool read_record(int file, const char *name, size_t frame, const size_t shape[3], double *values)
{
    int id = 0;
    return !nc_inq_varid(file, name, &id) &&
           !nc_get_vara_double(file, id, (size_t[4]){frame}, (size_t[]){1, shape[0], shape[1], shape[2]}, values);
}

/* Every other frame is a grey checkpoint. */
static bool is_part(int iteration)
{
    return watch.printable && iteration % 800 != 0;
}

static bool level_set_is_whole(int file, size_t frame, int iteration)
{
    double values[POINTS];
    bool whole = read_record(file, "level_set", frame, (size_t[3]){NX, NY}, values);
    for (int p = 0; whole && p < POINTS; p++)
        whole = is_part(iteration) ? values[p] == -density(iteration, p) : isnan(values[p]);
    return whole == watch.printable;
}

static bool frame_is_whole(int file, size_t frame, int iteration)
{
    double values[POINTS];
    bool whole = read_record(file, "density", frame, (size_t[3]){NX, NY}, values);
    for (int p = 0; whole && p < POINTS; p++)
        whole = values[p] == density(iteration, p);
    const char *const names[] = {"effective_K", "effective_G", "effective_E", "effective_nu"};
    for (int m = 0; whole && m < 4; m++)
        whole = read_record(file, names[m], frame, (size_t[3]){0}, values) && floor(values[0]) == iteration + 1;
    const size_t cases[] = {3, 2, 2};
    return whole && level_set_is_whole(file, frame, iteration) &&
           read_record(file, "applied_deformation_gradient", frame, cases, values) && values[CASE_ENTRIES - 1] == 1 &&
           read_record(file, "homogenized_stress", frame, cases, values) && values[0] > 0 &&
           read_record(file, "effective_conductivity", frame, (size_t[3]){2, 2}, values) && values[3] == iteration + 1;
}

static bool progress_is_whole(int file, int last_iteration)
{
    double values[MAX_STEPS];
    if (read_numbers(file, "nb_iterations", values) != 1 || values[0] < last_iteration)
        return false;
    const size_t steps = (size_t)values[0];
    const size_t length = read_numbers(file, "effective_nu_history", values);
    bool whole = length >= steps;
    for (size_t step = 0; whole && step < steps; step++)
        whole = values[step] == (double)step + 1;
    char message[257] = "";
    return whole && !nc_get_att_text(file, NC_GLOBAL, "optimizer_message", message) &&
           read_numbers(file, "converged", values) == 1 && (values[0] == 1) == (strcmp(message, ending) == 0) &&
           (values[0] == 0 || length == steps);
}

static bool file_is_whole(int file)
{
    double iterations[MAX_STEPS];
    size_t frames = 0;
    if (nc_inq_dimlen(file, 0, &frames) || frames == 0 || read_numbers(file, "frame_iterations", iterations) < frames)
        return false;
    for (size_t frame = 0; frame < frames; frame++)
        if ((watch.appends && iterations[frame] != watch.iterations[frame]) ||
            !frame_is_whole(file, frame, (int)iterations[frame]))
            return false;
    const int last = (int)iterations[frames - 1];
    const bool goes_back = last < watch.saved;
    watch.saved = last;
    return !goes_back && progress_is_whole(file, last);
}

static void look(void)
{
    if (watch.saved < 0 && !exists(watch.path))
        return;
    int file = 0;
    const bool opens = nc_open(watch.path, NC_NOWRITE, &file) == NC_NOERR;
    watch.looks++;
    watch.faults += !opens || !file_is_whole(file);
    if (opens)
        nc_close(file);
}

static bool is_published(int descriptor)
{
    struct stat opened, named;
    return watch.path && fstat(descriptor, &opened) == 0 && stat(watch.path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

ssize_t write(int fd, const void *buf, size_t n)
{
    const off_t offset = watch.path ? lseek(fd, 0, SEEK_CUR) : -1;
    if (offset < 0)
        return syscall(SYS_write, fd, buf, n);
    const size_t room = PAGE - (size_t)offset % PAGE;
    const ssize_t written = syscall(SYS_write, fd, buf, n < room ? n : room);
    watch.bytes += (size_t)written;
    if (is_published(fd)) {
        const bool counts = offset == 0;
        watch.unordered += counts ? watch.rest_unsynced : watch.count_unsynced;
        *(counts ? &watch.count_unsynced : &watch.rest_unsynced) = true;
    }
    look();
    return written;
}

int fsync(int fd)
{
    if (is_published(fd))
        watch.count_unsynced = watch.rest_unsynced = false;
    return 0;
}

static struct result *begin(const char *control)
{
    struct settings settings;
    struct plan plan;
    struct result *result = NULL;
    watch.path = NULL;
    settings_defaults(&settings);
    REQUIRE_OK(control_read_text(&settings, control, "test"));
    REQUIRE_OK(control_set(&settings, "material.conductivity", "1"));
    REQUIRE_OK(control_set(&settings, "output.file", temp_path("result.nc")));
    unlink(settings.output.file);
    plan_resolve(&plan, &settings, &(struct grid){2, {NX, NY, 1}, {1, 1, 1}, false});
    plan.run.printable = settings_printable(&settings);
    REQUIRE_OK(result_create(&result, &settings, &plan, &(struct result_origin){.version = "1.2.3"}));
    watch = (struct watch){.path = temp_path("result.nc"),
                           .appends = settings.output.dump_every > 0,
                           .printable = plan.run.printable,
                           .saved = -1};
    return result;
}

enum change { NEXT_FRAME, LAST_FRAME, AMENDMENT };

static void change_frame(struct result *result, int iteration, enum change change)
{
    const double value = iteration + (change == AMENDMENT ? 1.5 : 1);
    const struct voigt_matrix tensor = {{{value}, {0, iteration + 1}}};
    const struct result_frame frame = {iteration, &tensor, {value, value, value, value},
                                       &tensor,   0,       change != NEXT_FRAME};
    if (change == AMENDMENT) {
        REQUIRE_OK(result_amend_frame(result, &frame));
        return;
    }
    for (int step = watch.frames ? watch.iterations[watch.frames - 1] + 1 : 1; step <= iteration; step++)
        REQUIRE_OK(result_add_step(result, &(struct result_step){.moduli.poisson = step}));
    watch.iterations[watch.frames++] = iteration;
    double values[POINTS];
    for (int p = 0; p < POINTS; p++)
        values[p] = density(iteration, p);
    REQUIRE_OK(result_write_planes(result, values, 0, NX));
    for (int p = 0; p < POINTS; p++)
        values[p] = -values[p];
    if (is_part(iteration))
        REQUIRE_OK(result_write_level_set(result, values, 0, NX));
    REQUIRE_OK(result_end_frame(result, &frame));
}

static void finish(struct result *result)
{
    REQUIRE_OK(result_finish(result, &(struct result_outcome){true, ending, 1, 0.25, 1.5, {0}}));
    result_destroy(result);
    look();
    watch.path = NULL;
    CU_ASSERT_EQUAL(watch.faults, 0);
    CU_ASSERT_EQUAL(watch.saved, watch.iterations[watch.frames - 1]);
}

/* The histories outgrow their room on the way. */
static void watch_runs(const char *control)
{
    for (enum change end = LAST_FRAME; end <= AMENDMENT; end++) {
        struct result *result = begin(control);
        for (int iteration = 0; iteration <= 1200; iteration += 400)
            change_frame(result, iteration, NEXT_FRAME);
        change_frame(result, end == AMENDMENT ? 1200 : 1300, end);
        finish(result);
        CU_ASSERT(watch.looks > 50);
        CU_ASSERT_EQUAL(watch.unordered, 0);
        CU_ASSERT_FALSE(watch.count_unsynced || watch.rest_unsynced);
    }
}

static void appended_frames_are_whole_after_every_page(void)
{
    watch_runs("{\"optimizer\": {\"max_iterations\": 5000}, \"output\": {\"dump_every\": 400}}");
}

static void a_lone_frame_is_whole_after_every_page(void)
{
    watch_runs("{\"optimizer\": {\"max_iterations\": 5000}}");
}

static void level_sets_are_whole_after_every_page(void)
{
    watch_runs("{\"constraints\": {\"minimum_feature\": 0.1}, \"optimizer\": {\"max_iterations\": 5000}}");
    CU_ASSERT(watch.printable);
    watch_runs("{\"constraints\": {\"minimum_feature\": 0.1}, \"optimizer\": {\"max_iterations\": 5000},"
               "\"output\": {\"dump_every\": 400}}");
}

static void no_save_writes_earlier_frames_again(void)
{
    struct result *result = begin("{\"optimizer\": {\"max_iterations\": 20}, \"output\": {\"dump_every\": 10}}");
    for (int iteration = 0; iteration < MAX_FRAMES; iteration++) {
        watch.bytes = 0;
        change_frame(result, iteration, NEXT_FRAME);
        CU_ASSERT(watch.bytes < 2 * POINTS * sizeof(double));
    }
    watch.bytes = 0;
    change_frame(result, MAX_FRAMES - 1, AMENDMENT);
    finish(result);
    CU_ASSERT(watch.bytes < 2 * POINTS * sizeof(double));
}

int main(void)
{
    const struct test tests[] = {
        TEST(appended_frames_are_whole_after_every_page), TEST(a_lone_frame_is_whole_after_every_page),
        TEST(level_sets_are_whole_after_every_page), TEST(no_save_writes_earlier_frames_again)};
    return RUN_TESTS("result order", tests);
}
