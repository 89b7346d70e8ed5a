/* The library inside a program with a life of its own. With --own-mpi that program also starts MPI. */
#include "tests/api/laminate.h"

#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void solve_laminate_on(const char *device)
{
    starcell_problem *problem = laminate_problem(STARCELL_USE_HESSIAN, "compute.device", device);
    const size_t size = starcell_problem_size(problem);
    double design[POINTS], derivative[POINTS];
    starcell_report *report = NULL;
    fill_laminate(problem, design);
    REQUIRE_OK(starcell_problem_set_design(problem, design, size));
    REQUIRE_OK(starcell_problem_evaluate(problem, 0, &report));
    REQUIRE_OK(starcell_problem_hessian_product(problem, 1e-2, design, derivative, size));
    starcell_problem_destroy(problem);
    assert_is_laminate(report);
}

static void solve_laminate(void)
{
    solve_laminate_on("auto");
}

static void count_call(void *buffers[], void *calls)
{
    (void)buffers;
    ++*(int *)calls;
}

static void assert_own_task_runs(void)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {count_call}};
    int calls = 0;
    REQUIRE(starpu_task_insert(&codelet, STARPU_CL_ARGS_NFREE, &calls, sizeof calls, 0) == 0);
    starpu_task_wait_for_all();
    CU_ASSERT_EQUAL(calls, 1);
}

static void a_caller_keeps_its_starpu(void)
{
    /* This plug-in of hwloc's leaks. */
    REQUIRE(setenv("HWLOC_COMPONENTS", "-pci", 1) == 0);
    /* The second round follows the end of a StarPU that knew the library's codelets. */
    for (int round = 0; round < 2; round++) {
        REQUIRE(starpu_init(NULL) == 0);
        assert_own_task_runs();
        solve_laminate();
        solve_laminate();
        REQUIRE(starpu_is_initialized());
        assert_own_task_runs();
        starpu_shutdown();
        solve_laminate();
        CU_ASSERT_FALSE(starpu_is_initialized());
    }
}

static void count_trace_notices(const char *text, void *count)
{
    *(int *)count += strstr(text, "no trace") != NULL;
}

static void a_trace_under_a_caller_s_starpu_draws_a_notice(void)
{
    starcell_settings *settings = NULL;
    int notices = 0;
    REQUIRE(starpu_init(NULL) == 0);
    REQUIRE_OK(starcell_settings_create(&settings, NULL));
    REQUIRE_OK(starcell_settings_set(settings, "grid.nb_grid_pts", "[12, 10]"));
    REQUIRE_OK(starcell_settings_set_option(settings, "trace", "unwritten"));
    starcell_set_notice_handler(count_trace_notices, &notices);
    CU_ASSERT_EQUAL(starcell_evaluate(settings, NULL), STARCELL_OK);
    starcell_set_notice_handler(NULL, NULL);
    CU_ASSERT_EQUAL(notices, 1);
    starcell_settings_destroy(settings);
    starpu_shutdown();
}

static void assert_own_message_arrives(int tag)
{
    const int rank = starcell_rank();
    int value = rank == 0 ? 42 : 0;
    starpu_data_handle_t handle = NULL;
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&value, sizeof value);
    REQUIRE((rank == 0 ? starpu_mpi_send(handle, 1, tag, MPI_COMM_WORLD)
                       : starpu_mpi_recv(handle, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE)) == 0);
    starpu_data_unregister(handle);
    CU_ASSERT_EQUAL(value, 42);
}

static void a_caller_keeps_its_starpu_mpi(void)
{
    REQUIRE_OK(starcell_initialize());
    if (starcell_rank_count() != 2)
        skip_test("needs two ranks");
    REQUIRE(starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, NULL) == 0);
    for (int round = 0; round < 2; round++) {
        solve_laminate();
        assert_own_message_arrives(round);
    }
    starpu_mpi_shutdown();
    solve_laminate();
}

static int count_entries(const char *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, NULL);
    REQUIRE(count > 0);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count;
}

static double heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)heap.uordblks + (double)heap.hblkhd;
}

/* malloc's caches blur the count by some kilobytes a round. Smaller leaks are for LeakSanitizer to find. */
static void assert_nothing_piles_up(const char *device)
{
    enum { WARM_UP = 3, ROUNDS = 10 };
    for (int round = 0; round < WARM_UP; round++)
        solve_laminate_on(device);
    const int files = count_entries("/proc/self/fd"), threads = count_entries("/proc/self/task");
    const double bytes = heap_bytes();
    for (int round = 0; round < ROUNDS; round++)
        solve_laminate_on(device);
    CU_ASSERT_EQUAL(count_entries("/proc/self/fd"), files);
    CU_ASSERT(count_entries("/proc/self/task") <= threads + 1); /* a joined thread may linger there for a moment */
    ASSERT_NEAR((heap_bytes() - bytes) / ROUNDS, 0, 20000);
}

static void repeated_problems_leave_nothing_behind(void)
{
    assert_nothing_piles_up("cpu");
    /* Each start of StarPU with a GPU worker keeps some heap, so here one problem keeps it running. */
    starcell_problem *open = laminate_problem(STARCELL_USE_STIFFNESS, NULL, NULL);
    assert_nothing_piles_up("auto");
    starcell_problem_destroy(open);
}

static int count_variables(void)
{
    int count = 0;
    while (environ[count])
        count++;
    return count;
}

static void the_process_is_left_as_it_was(void)
{
    cpu_set_t before, after;
    struct sigaction action;
    REQUIRE(sched_getaffinity(0, sizeof before, &before) == 0 && signal(SIGINT, SIG_DFL) != SIG_ERR);
    const int variables = count_variables();
    starcell_problem *problem = laminate_problem(STARCELL_USE_STIFFNESS, NULL, NULL);
    CU_ASSERT(sigaction(SIGINT, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    starcell_problem_destroy(problem);
    CU_ASSERT(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&before, &after));
    CU_ASSERT_EQUAL(count_variables(), variables);
}

int main(int count, char **words)
{
    const bool own_mpi = count > 1 && strcmp(words[1], "--own-mpi") == 0;
    int threading = 0;
    if (own_mpi)
        REQUIRE(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading) == MPI_SUCCESS);
    const struct test tests[] = {TEST(the_process_is_left_as_it_was), TEST(repeated_problems_leave_nothing_behind),
                                 TEST(a_caller_keeps_its_starpu), TEST(a_trace_under_a_caller_s_starpu_draws_a_notice),
                                 TEST(a_caller_keeps_its_starpu_mpi)};
    const int status = RUN_TESTS("embedding", tests);
    starcell_finalize();
    if (own_mpi)
        REQUIRE(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS && MPI_Finalize() == MPI_SUCCESS);
    return status;
}
