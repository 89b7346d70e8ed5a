/* Problems that are open together, through the public interface. */
#include "tests/program/shell.h"

#include <math.h>
#include <pthread.h>
#include <starcell.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_POINTS = 16 * 12 * 12, ROUNDS = 6 };
static const char tiny[] = "[12, 10]", large[] = "[16, 12, 12]";

struct choice {
    const char *grid, *device, *key, *value, *trace;
};

static int create_problem(starcell_problem **problem, struct choice choice)
{
    const char *const keys[][2] = {{"grid.nb_grid_pts", choice.grid},
                                   {"compute.device", choice.device ? choice.device : "cpu"},
                                   {choice.key, choice.value}};
    starcell_settings *settings = NULL;
    int status = starcell_settings_create(&settings, NULL);
    for (size_t i = 0; i < sizeof keys / sizeof keys[0] && keys[i][0] && status == STARCELL_OK; i++)
        status = starcell_settings_set(settings, keys[i][0], keys[i][1]);
    if (status == STARCELL_OK && choice.trace)
        status = starcell_settings_set_option(settings, "trace", choice.trace);
    if (status == STARCELL_OK)
        status = starcell_problem_create(problem, settings, STARCELL_USE_GRADIENT);
    starcell_settings_destroy(settings);
    return status;
}

static starcell_problem *open_problem(struct choice choice)
{
    starcell_problem *problem = NULL;
    REQUIRE_OK(create_problem(&problem, choice));
    return problem;
}

/* A number in the report of an evaluation; NAN if it has none. */
static double evaluated(starcell_problem *problem, const char *key)
{
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_problem_evaluate(problem, 0, &report));
    const double value = starcell_report_number(report, key);
    starcell_report_destroy(report);
    return value;
}

static double evaluated_alone(struct choice choice, const char *key)
{
    starcell_problem *problem = open_problem(choice);
    const double value = evaluated(problem, key);
    starcell_problem_destroy(problem);
    return value;
}

static void a_large_problem_has_all_workers_after_a_tiny_one(void)
{
    const double objective = evaluated_alone((struct choice){.grid = tiny}, "objective");
    starcell_problem *first = open_problem((struct choice){.grid = tiny});
    starcell_problem *second = open_problem((struct choice){.grid = large});
    ASSERT_CLOSE(evaluated(second, "compute.cpu_workers"), 3, 0);
    ASSERT_CLOSE(evaluated(first, "objective"), objective, 0);
    ASSERT_CLOSE(evaluated(first, "compute.cpu_workers"), 1, 0);
    starcell_problem_destroy(first);
    starcell_problem_destroy(second);
}

static void timing_belongs_to_one_problem(void)
{
    const struct choice choice = {.grid = tiny, .key = "timing.detailed", .value = "true"};
    const char *const key = "codelet_times.sum_planes.tasks";
    const double tasks = evaluated_alone(choice, key);
    starcell_problem *timed = open_problem(choice), *plain = open_problem((struct choice){.grid = tiny});
    CU_ASSERT(isnan(evaluated(plain, key)));
    ASSERT_CLOSE(evaluated_alone(choice, key), tasks, 0);
    ASSERT_CLOSE(evaluated(timed, key), tasks, 0);
    starcell_problem_destroy(timed);
    starcell_problem_destroy(plain);
}

/* Gradient descent. */
struct descent {
    struct choice choice;
    double design[MOST_POINTS];
    int status;
};

static int take_step(starcell_problem *problem, double *design)
{
    const size_t size = starcell_problem_size(problem);
    double gradient[MOST_POINTS];
    int status = starcell_problem_get_design(problem, design, size);
    if (status == STARCELL_OK)
        status = starcell_problem_evaluate(problem, 0, NULL);
    if (status == STARCELL_OK)
        status = starcell_problem_gradient(problem, gradient, size);
    for (size_t i = 0; i < size && status == STARCELL_OK; i++)
        design[i] = fmin(1, fmax(0, design[i] - 0.1 * gradient[i]));
    return status == STARCELL_OK ? starcell_problem_set_design(problem, design, size) : status;
}

static void *descend(void *argument)
{
    struct descent *descent = argument;
    starcell_problem *problem = NULL;
    descent->status = create_problem(&problem, descent->choice);
    for (int round = 0; round < ROUNDS && descent->status == STARCELL_OK; round++)
        descent->status = take_step(problem, descent->design);
    starcell_problem_destroy(problem);
    return NULL;
}

static void assert_threads_match_lone_runs(const struct choice choices[3])
{
    static struct descent alone[3], together[3];
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        alone[i] = together[i] = (struct descent){.choice = choices[i]};
        descend(&alone[i]);
        REQUIRE_OK(alone[i].status);
    }
    for (int i = 0; i < 3; i++)
        REQUIRE(pthread_create(&threads[i], NULL, descend, &together[i]) == 0);
    for (int i = 0; i < 3; i++) {
        int differences = 0;
        pthread_join(threads[i], NULL);
        for (int k = 0; k < MOST_POINTS; k++)
            differences += together[i].design[k] != alone[i].design[k];
        CU_ASSERT_EQUAL(together[i].status, STARCELL_OK);
        CU_ASSERT_EQUAL(differences, 0);
    }
}

static void each_thread_gets_the_bits_of_a_lone_run(void)
{
    assert_threads_match_lone_runs((struct choice[]){
        {.grid = tiny}, {.grid = large}, {.grid = large, .key = "material.poisson_ratio", .value = "0.1"}});
}

static void need_own_gpu(void)
{
    starcell_problem *problem = NULL;
    if (create_problem(&problem, (struct choice){.grid = tiny, .device = "gpu"}) == STARCELL_ERR_RESOURCES)
        skip_test("no GPU");
    starcell_problem_destroy(problem);
}

static void threads_share_a_gpu_with_different_materials(void)
{
    need_own_gpu();
    assert_threads_match_lone_runs(
        (struct choice[]){{.grid = tiny},
                          {.grid = large, .device = "gpu"},
                          {.grid = large, .device = "gpu", .key = "material.poisson_ratio", .value = "0.1"}});
}

static void a_cpu_and_a_gpu_problem_are_open_in_either_order(void)
{
    need_own_gpu();
    const struct choice choices[] = {{.grid = tiny}, {.grid = tiny, .device = "gpu"}};
    const double objective = evaluated_alone(choices[0], "objective");
    for (int first = 0; first < 2; first++) {
        starcell_problem *problems[2];
        problems[first] = open_problem(choices[first]);
        ASSERT_CLOSE(evaluated(problems[first], "objective"), objective, 1e-4);
        problems[!first] = open_problem(choices[!first]);
        /* Its solutions have survived. */
        ASSERT_CLOSE(evaluated(problems[first], "cg_iterations"), 0, 0);
        for (int gpu = 0; gpu < 2; gpu++) {
            CU_ASSERT_EQUAL(evaluated(problems[gpu], "transfers.to_device_bytes") > 0, gpu);
            ASSERT_CLOSE(evaluated(problems[gpu], "objective"), objective, 1e-4);
        }
        starcell_problem_destroy(problems[0]);
        starcell_problem_destroy(problems[1]);
    }
}

static void a_refused_problem_leaves_the_others_working(void)
{
    starcell_problem *open = open_problem((struct choice){.grid = tiny}), *refused = NULL;
    const double objective = evaluated(open, "objective");
    CU_ASSERT(create_problem(&refused, (struct choice){.grid = large, .trace = ""}) != STARCELL_OK);
    ASSERT_CLOSE(evaluated(open, "objective"), objective, 1e-12);
    starcell_problem_destroy(open);
}

static void need_fxt(void)
{
    enter_new_folder();
    if (shell("command -v starpu_fxt_tool").status != 0)
        skip_test("no starpu_fxt_tool");
}

static const char *traced_tasks(const char *folder)
{
    return succeed("starpu_fxt_tool -i %s/prof_file_* >&2 && grep -E '^(Name|Iteration):' tasks.rec", folder).output;
}

static void step(starcell_problem *problem)
{
    double design[MOST_POINTS];
    REQUIRE_OK(take_step(problem, design));
}

static void a_later_problem_gets_its_own_trace(void)
{
    need_fxt();
    starcell_problem *plain = open_problem((struct choice){.grid = large});
    starcell_problem *traced = open_problem((struct choice){.grid = tiny, .trace = "own"});
    step(plain);
    step(traced);
    starcell_problem_destroy(traced);
    const char *tasks = traced_tasks("own");
    /* The three load cases of the plane, and not the six of the other problem. */
    CU_ASSERT_EQUAL(occurrences(tasks, "sensitivity\n"), 3);
    ASSERT_CONTAINS(tasks, "Iteration: 0 3\n");
    CU_ASSERT_EQUAL(occurrences(tasks, "Iteration: 0 4\n"), 0);
    ASSERT_CONTAINS(tasks, "Name: another_problem\n");
    step(plain);
    starcell_problem_destroy(plain);
    CU_ASSERT_STRING_EQUAL(traced_tasks("own"), tasks);
}

static void traces_outlast_each_other(void)
{
    need_fxt();
    starcell_problem *first = open_problem((struct choice){.grid = large, .trace = "first"});
    starcell_problem *second = open_problem((struct choice){.grid = tiny, .trace = "second"});
    step(second);
    starcell_problem_destroy(second);
    step(first);
    starcell_problem_destroy(first);
    ASSERT_CONTAINS(traced_tasks("first"), "Name: ");
    CU_ASSERT_EQUAL(occurrences(traced_tasks("second"), "sensitivity\n"), 3);
    CU_ASSERT_EQUAL(occurrences(traced_tasks("first/part-2"), "sensitivity\n"), 6);
}

struct closer {
    starcell_problem *problem;
    int status;
};

static void evaluate_and_close(const char *text, void *argument)
{
    struct closer *closer = argument;
    starcell_problem *problem = closer->problem;
    if (!problem || !strstr(text, "trace"))
        return;
    closer->problem = NULL;
    closer->status = starcell_problem_evaluate(problem, 0, NULL);
    starcell_problem_destroy(problem);
}

/* The second trace draws a notice when it is opened, and the first when its second part is written. */
static void a_notice_handler_may_call_the_library(void)
{
    need_fxt();
    struct closer closer = {open_problem((struct choice){.grid = large}), -1};
    starcell_set_notice_handler(evaluate_and_close, &closer);
    starcell_problem *first = open_problem((struct choice){.grid = tiny, .trace = "first"});
    starcell_problem *second = open_problem((struct choice){.grid = tiny, .trace = "second"});
    CU_ASSERT_EQUAL(closer.status, STARCELL_OK);
    step(first);
    starcell_problem_destroy(second);
    closer = (struct closer){open_problem((struct choice){.grid = large}), -1};
    step(first);
    starcell_problem_destroy(first);
    CU_ASSERT_EQUAL(closer.status, STARCELL_OK);
    starcell_set_notice_handler(NULL, NULL);
}

static void a_trace_that_cannot_go_on_stops_no_problem(void)
{
    need_fxt();
    starcell_problem *traced = open_problem((struct choice){.grid = tiny, .trace = "blocked"});
    step(traced);
    write_text("blocked/part-2", "in the way");
    starcell_problem *later = open_problem((struct choice){.grid = large});
    step(traced);
    step(later);
    starcell_problem_destroy(traced);
    starcell_problem_destroy(later);
    CU_ASSERT_EQUAL(occurrences(traced_tasks("blocked"), "sensitivity\n"), 3);
}

static void problems_open_again_after_a_failed_restart(void)
{
    starcell_problem *lost = open_problem((struct choice){.grid = tiny}), *later = NULL;
    REQUIRE(setenv("STARPU_PERF_MODEL_DIR", "/dev/null/models", 1) == 0);
    CU_ASSERT_EQUAL(create_problem(&later, (struct choice){.grid = large}), STARCELL_ERR_ARGUMENT);
    REQUIRE(unsetenv("STARPU_PERF_MODEL_DIR") == 0);
    CU_ASSERT_EQUAL(starcell_problem_evaluate(lost, 0, NULL), STARCELL_ERR_RUNTIME);
    later = open_problem((struct choice){.grid = large});
    REQUIRE(setenv("STARPU_NCPU", "4", 1) == 0);
    ASSERT_CLOSE(evaluated_alone((struct choice){.grid = large}, "compute.cpu_workers"), 4, 0);
    REQUIRE(setenv("STARPU_NCPU", "3", 1) == 0);
    step(later);
    starcell_problem_destroy(lost);
    starcell_problem_destroy(later);
}

static bool is_refused_as_forked(int status)
{
    return status == STARCELL_ERR_RESOURCES && strstr(starcell_error_message(), "spawn");
}

/* Whether a child is refused the inherited problem and a new one, or without one can work on its own. */
static bool forked_child_behaves(starcell_problem *inherited)
{
    const pid_t child = fork();
    if (child == 0) {
        starcell_problem *own = NULL;
        const int status = create_problem(&own, (struct choice){.grid = tiny});
        const bool right = inherited ? is_refused_as_forked(status) &&
                                           is_refused_as_forked(starcell_problem_evaluate(inherited, 0, NULL))
                                     : starcell_problem_evaluate(own, 0, NULL) == STARCELL_OK;
        starcell_problem_destroy(own);
        starcell_problem_destroy(inherited);
        starcell_finalize();
        _exit(!right);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void a_fork_is_refused_only_while_a_problem_is_open(void)
{
    starcell_problem *problem = open_problem((struct choice){.grid = tiny});
    CU_ASSERT(forked_child_behaves(problem));
    step(problem);
    starcell_problem_destroy(problem);
    CU_ASSERT(forked_child_behaves(NULL));
}

int main(void)
{
    REQUIRE(setenv("STARPU_NCPU", "3", 1) == 0);
    const struct test tests[] = {TEST(a_large_problem_has_all_workers_after_a_tiny_one),
                                 TEST(timing_belongs_to_one_problem),
                                 TEST(each_thread_gets_the_bits_of_a_lone_run),
                                 TEST(threads_share_a_gpu_with_different_materials),
                                 TEST(a_cpu_and_a_gpu_problem_are_open_in_either_order),
                                 TEST(a_refused_problem_leaves_the_others_working),
                                 TEST(a_later_problem_gets_its_own_trace),
                                 TEST(traces_outlast_each_other),
                                 TEST(a_notice_handler_may_call_the_library),
                                 TEST(a_trace_that_cannot_go_on_stops_no_problem),
                                 TEST(a_fork_is_refused_only_while_a_problem_is_open),
                                 TEST(problems_open_again_after_a_failed_restart)};
    const int status = RUN_TESTS("contexts", tests);
    starcell_finalize();
    return status;
}
