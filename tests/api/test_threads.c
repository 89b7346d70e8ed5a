/* Different handles may be used from different threads at once. CUnit may not, so only the main thread asserts. */
#include "tests/program/shell.h"

#include <pthread.h>
#include <starcell.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 2, TEXT_SIZE = 4096 };

struct job {
    int (*work)(struct job *job);
    const char *name, *input;   /* a control, or a design */
    const char *folder;         /* for its outputs */
    pthread_barrier_t *meeting; /* NULL for a lone job, and once it has met the other */
    int status;
    json_t *report;
    char error[TEXT_SIZE], notices[TEXT_SIZE];
};

static _Thread_local struct job *this_threads_job;

static void keep_notice(const char *text, void *context)
{
    (void)context;
    if (!this_threads_job)
        return;
    char *notices = this_threads_job->notices;
    snprintf(notices + strlen(notices), TEXT_SIZE - strlen(notices), "%s\n", text);
}

static void meet_once(struct job *job)
{
    if (job->meeting)
        pthread_barrier_wait(job->meeting);
    job->meeting = NULL;
}

/* Keeps all that should not depend on other jobs. */
static void keep_report(struct job *job, starcell_report *report)
{
    json_decref(job->report);
    job->report = report ? json_loads(starcell_report_json(report), 0, NULL) : NULL;
    json_object_del(job->report, "seconds");
    json_object_del(job->report, "phases");
    json_object_del(job->report, "file");
    starcell_report_destroy(report);
}

static const char *output_path(const struct job *job, const char *extension, char path[static TEXT_SIZE])
{
    snprintf(path, TEXT_SIZE, "%s/%s.%s", job->folder, job->name, extension);
    return path;
}

/* Neither run takes a step until both have evaluated their start, so they are certain to overlap. */
static int meet_at_first_step(const starcell_report *step, void *job)
{
    (void)step;
    meet_once(job);
    return 0;
}

static int optimize_with(struct job *job, starcell_step_handler *on_step, void *context)
{
    char path[TEXT_SIZE];
    starcell_settings *settings = NULL;
    starcell_report *report = NULL;
    int status = starcell_settings_create(&settings, job->input);
    if (status == STARCELL_OK)
        status = starcell_settings_set(settings, "output.file", output_path(job, "nc", path));
    if (status == STARCELL_OK)
        status = starcell_settings_set(settings, "output.restart_control", output_path(job, "json", path));
    if (status == STARCELL_OK)
        status = starcell_optimize(settings, on_step, context, &report);
    keep_report(job, report);
    starcell_settings_destroy(settings);
    return status;
}

static int optimize(struct job *job)
{
    return optimize_with(job, meet_at_first_step, job);
}

static int homogenize_and_export(struct job *job)
{
    const char *const formats[] = {"npy", "vti", "stl", "png", "inp"};
    starcell_settings *settings = NULL;
    int status = starcell_settings_create(&settings, NULL);
    if (status == STARCELL_OK)
        status = starcell_settings_set(settings, "compute.device", "cpu");
    meet_once(job);
    for (size_t f = 0; f < sizeof formats / sizeof formats[0] && status == STARCELL_OK; f++) {
        char path[TEXT_SIZE];
        starcell_report *report = NULL;
        status = starcell_homogenize(settings, job->input, &report);
        keep_report(job, report);
        if (status == STARCELL_OK)
            status = starcell_export(settings, job->input, output_path(job, formats[f], path), NULL);
    }
    starcell_settings_destroy(settings);
    return status;
}

static void *run_job(void *argument)
{
    struct job *job = this_threads_job = argument;
    job->status = job->work(job);
    if (job->status != STARCELL_OK)
        snprintf(job->error, sizeof job->error, "%s", starcell_error_message());
    meet_once(job); /* a job that failed early must not leave the other waiting */
    this_threads_job = NULL;
    return NULL;
}

static void run_together(struct job jobs[THREADS])
{
    pthread_barrier_t meeting;
    pthread_t threads[THREADS];
    REQUIRE(pthread_barrier_init(&meeting, NULL, THREADS) == 0);
    for (int j = 0; j < THREADS; j++) {
        jobs[j].folder = "together";
        jobs[j].meeting = &meeting;
        REQUIRE(pthread_create(&threads[j], NULL, run_job, &jobs[j]) == 0);
    }
    for (int j = 0; j < THREADS; j++)
        REQUIRE(pthread_join(threads[j], NULL) == 0);
    pthread_barrier_destroy(&meeting);
}

static void require_success(const struct job *job)
{
    if (job->status != STARCELL_OK)
        abandon_test(job->name, job->error, __FILE__, __LINE__);
    REQUIRE(json_object_get(job->report, "stiffness"));
}

/* Repeats the job alone, and frees its report. */
static void assert_report_of_lone_job(struct job *job)
{
    struct job lone = {.work = job->work, .name = job->name, .input = job->input, .folder = "alone"};
    run_job(&lone);
    require_success(job);
    require_success(&lone);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(lone.report, key, value)
    {
        if (!json_equal(value, json_object_get(job->report, key)))
            abandon_test(job->name, key, __FILE__, __LINE__);
    }
    json_decref(lone.report);
    json_decref(job->report);
}

static void assert_lone_optimization(struct job *job)
{
    CU_ASSERT(json_integer_value(json_object_get(job->report, "iterations")) > 10);
    assert_report_of_lone_job(job);
    succeed("for f in alone together; do starcell export $f/%s.nc $f.npy || exit; done; cmp alone.npy together.npy",
            job->name);
}

/* Each control draws a notice of its own, and saves a frame at each step. */
static void enter_with_controls(void)
{
    enter_new_folder();
    succeed("mkdir alone together");
    write_text("grey.toml", "grid.nb_grid_pts = [72, 64]\nregularization.weight = 0.1\noptimizer.max_iterations = 30\n"
                            "inner_solver.preconditioner = 'green'\ncompute.device = 'cpu'\noutput.dump_every = 1\n"
                            "output.flush_frames = false\n");
    write_text("printable.toml", "grid.nb_grid_pts = [48, 48]\nconstraints.minimum_feature = 0.06\n"
                                 "optimizer.max_iterations = 120\noptimizer.gradient_tolerance = 0.1\n"
                                 "compute.device = 'cpu'\noutput.dump_every = 1\noutput.flush_frames = false\n");
}

static void two_optimizations_have_the_bits_of_lone_ones(void)
{
    enter_with_controls();
    struct job jobs[THREADS] = {{.work = optimize, .name = "grey", .input = "grey.toml"},
                                {.work = optimize, .name = "printable", .input = "printable.toml"}};
    const char *const notices[THREADS] = {"multigrid", "does not use optimizer.gradient_tolerance"};
    run_together(jobs);
    for (int j = 0; j < THREADS; j++) {
        assert_lone_optimization(&jobs[j]);
        ASSERT_CONTAINS(jobs[j].notices, notices[j]);
        CU_ASSERT_PTR_NULL(strstr(jobs[1 - j].notices, notices[j]));
    }
}

static void two_threads_homogenize_and_export(void)
{
    enter_new_folder();
    succeed("mkdir alone together");
    struct job jobs[THREADS] = {
        {.work = homogenize_and_export, .name = "flat", .input = source_path("tests/data/released/printable_2d.nc")},
        {.work = homogenize_and_export, .name = "cube", .input = source_path("tests/data/released/maximum_3d.nc")}};
    run_together(jobs);
    for (int j = 0; j < THREADS; j++)
        assert_report_of_lone_job(&jobs[j]);
    succeed("diff -r alone together >&2");
}

/* Runs `rival` from start to end in another thread, while this run is at its first step. */
static int let_rival_run(const starcell_report *step, void *rival)
{
    pthread_t thread;
    if (starcell_report_number(step, "iteration") > 0 || ((struct job *)rival)->status != STARCELL_OK)
        return 0;
    return pthread_create(&thread, NULL, run_job, rival) != 0 || pthread_join(thread, NULL) != 0;
}

static void a_second_thread_is_refused_the_same_file(void)
{
    enter_with_controls();
    struct job first = {.work = optimize, .name = "design", .input = "grey.toml", .folder = "together"};
    struct job rival = {.work = optimize, .name = "design", .input = "printable.toml", .folder = "together"};
    REQUIRE_OK(optimize_with(&first, let_rival_run, &rival));
    CU_ASSERT_EQUAL(rival.status, STARCELL_ERR_ARGUMENT);
    ASSERT_CONTAINS(rival.error, "another run is writing it");
    assert_lone_optimization(&first);
}

/* Nothing starts the library beforehand, so the first two threads also race to do that. */
int main(void)
{
    const struct test tests[] = {TEST(two_optimizations_have_the_bits_of_lone_ones),
                                 TEST(two_threads_homogenize_and_export),
                                 TEST(a_second_thread_is_refused_the_same_file)};
    starcell_set_notice_handler(keep_notice, NULL);
    const int status = RUN_TESTS("threads", tests);
    starcell_finalize();
    return status;
}
