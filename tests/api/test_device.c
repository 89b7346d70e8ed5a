/* Homogenising a density that lives on the GPU. */
#include "tests/api/laminate.h"

#include "runtime/context.h"
#include "runtime/field/borrowed.h"
#include "runtime/task/copy.h"
#include "runtime/task/range.h"
#include "tests/host_fields.h"

#include <math.h>
#include <starpu.h>

#define ASSERT_FAILS(status, call, cause)                                                                              \
    do {                                                                                                               \
        CU_ASSERT_EQUAL(call, status);                                                                                 \
        ASSERT_CONTAINS(starcell_error_message(), cause);                                                              \
    } while (0)

struct densities {
    double doubles[POINTS];
    float floats[POINTS];
};

static struct densities *on_gpu;
static bool has_gpu;

/* Completes the floats, and returns the densities where the runtime keeps device fields. */
static const struct densities *place(struct densities *densities)
{
    for (int i = 0; i < POINTS; i++)
        densities->floats[i] = (float)densities->doubles[i];
#ifdef STARCELL_HAVE_HIP
    if (has_gpu) {
        REQUIRE(on_gpu || hipMalloc((void **)&on_gpu, sizeof *on_gpu) == hipSuccess);
        REQUIRE(hipMemcpy(on_gpu, densities, sizeof *on_gpu, hipMemcpyHostToDevice) == hipSuccess);
    }
#endif
    return has_gpu ? on_gpu : densities;
}

static void misuse_and_a_missing_gpu_are_refused(void)
{
    const double design[POINTS] = {0};
    const int bad = STARCELL_ERR_ARGUMENT;
    const enum starcell_real type = STARCELL_FLOAT64;
    starcell_problem *problem = laminate_problem(STARCELL_USE_GRADIENT, "compute.device", "cpu");
    ASSERT_FAILS(bad, starcell_problem_homogenize_device(problem, design, type, POINTS, 0, NULL), "USE_STIFFNESS");
    starcell_problem_destroy(problem);

    problem = laminate_problem(STARCELL_USE_STIFFNESS, "compute.device", "cpu");
    ASSERT_FAILS(bad, starcell_problem_homogenize_device(NULL, design, type, POINTS, 0, NULL), "problem is NULL");
    ASSERT_FAILS(bad, starcell_problem_homogenize_device(problem, NULL, type, POINTS, 0, NULL), "design is NULL");
    ASSERT_FAILS(bad, starcell_problem_homogenize_device(problem, design, 8, POINTS, 0, NULL), "type is 8");
    ASSERT_FAILS(bad, starcell_problem_homogenize_device(problem, design, type, 7, 0, NULL), "7 values");
    ASSERT_FAILS(bad, starcell_problem_homogenize_device(problem, design, type, POINTS, 2, NULL), "tolerance is 2");
    ASSERT_FAILS(STARCELL_ERR_RESOURCES, starcell_problem_homogenize_device(problem, design, type, POINTS, 0, NULL),
                 "has no GPU");
    starcell_problem_destroy(problem);
}

static void a_borrowed_array_is_read_in_place(void)
{
    const struct grid grid = {3, {NX, 6, 5}, {1, 1, 1}, false};
    REQUIRE_OK(start_test_context((struct context_request){.gpu_index = -1}));
    struct densities densities = {.doubles = {1, 0.25, 1.5, -0.125, [POINTS - 1] = NAN}};
    const struct densities *placed = place(&densities);
    for (int single = 0; single < 2; single++) {
        struct field *borrowed = NULL, *copy = NULL;
        double outside = 0, copied[POINTS];
        REQUIRE_OK(field_borrow(&borrowed, test_context(),
                                grid_shape(&grid, 1, single ? PRECISION_SINGLE : PRECISION_DOUBLE),
                                single ? (const void *)placed->floats : placed->doubles));
        REQUIRE_OK(field_count_out_of_range(borrowed, &outside));
        REQUIRE_OK(field_create_host(&copy, test_context(), &grid));
        REQUIRE_OK(submit_copy(copy, borrowed));
        REQUIRE_OK(read_field(copy, copied));
        field_destroy(copy);
        field_destroy(borrowed);
        ASSERT_CLOSE(outside, 3, 0);
        for (int i = 0; i < POINTS - 1; i++)
            ASSERT_CLOSE(copied[i], densities.doubles[i], 0);
    }
    ASSERT_CLOSE(context_usage(test_context()).host_bytes + context_usage(test_context()).device_bytes, 0, 0);
    stop_test_context();
}

static starcell_problem *gpu_problem(const char *key, const char *value)
{
    starcell_problem *problem = laminate_problem(STARCELL_USE_STIFFNESS, key, value);
    if (has_gpu)
        return problem;
    starcell_problem_destroy(problem);
    skip_test("no GPU");
}

static void a_laminate_on_the_gpu_has_its_closed_form(void)
{
    const char *const variants[][2] = {{"compute.tiles", "1"}, {"compute.tiles", "3"}, {"compute.placement", "any"}};
    for (size_t i = 0; i < sizeof variants / sizeof variants[0]; i++) {
        starcell_problem *problem = gpu_problem(variants[i][0], variants[i][1]);
        struct densities densities;
        fill_laminate(problem, densities.doubles);
        const struct densities *placed = place(&densities);
        starcell_report *report = NULL;
        REQUIRE_OK(starcell_problem_homogenize_device(problem, placed->doubles, STARCELL_FLOAT64, POINTS, 0, &report));
        assert_is_laminate(report);
        REQUIRE_OK(starcell_problem_homogenize_device(problem, placed->floats, STARCELL_FLOAT32, POINTS, 0, &report));
        assert_is_laminate(report);
        starcell_problem_destroy(problem);
    }
}

static void a_nodal_design_matches_the_host_s_without_crossing_the_bus(void)
{
    starcell_problem *problem = gpu_problem("discretization.density", "nodal");
    struct densities densities;
    for (int i = 0; i < POINTS; i++)
        densities.doubles[i] = 0.5 + 0.5 * sin(i * i);
    starcell_report *host = NULL, *device = NULL;
    REQUIRE_OK(starcell_problem_set_design(problem, densities.doubles, POINTS));
    REQUIRE_OK(starcell_problem_evaluate(problem, 0, &host));
    REQUIRE_OK(
        starcell_problem_homogenize_device(problem, place(&densities)->doubles, STARCELL_FLOAT64, POINTS, 0, &device));
    ASSERT_CLOSE(starcell_report_number(device, "stiffness.0.1"), starcell_report_number(host, "stiffness.0.1"), 1e-12);
    CU_ASSERT(starcell_report_number(host, "transfers.to_device_bytes") >= sizeof densities.doubles);
    ASSERT_NEAR(starcell_report_number(device, "transfers.to_device_bytes"), 0, sizeof densities.doubles / 2.0);
    starcell_report_destroy(host);
    starcell_report_destroy(device);
    starcell_problem_destroy(problem);
}

static void host_memory_and_values_out_of_range_are_refused(void)
{
    starcell_problem *problem = gpu_problem(NULL, NULL);
    struct densities densities = {.doubles = {1.5, NAN}};
    ASSERT_FAILS(STARCELL_ERR_ARGUMENT,
                 starcell_problem_homogenize_device(problem, densities.doubles, STARCELL_FLOAT64, POINTS, 0, NULL),
                 "not in the memory of GPU");
    ASSERT_FAILS(
        STARCELL_ERR_ARGUMENT,
        starcell_problem_homogenize_device(problem, place(&densities)->floats, STARCELL_FLOAT32, POINTS, 0, NULL),
        "2 values");
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_problem_evaluate(problem, 0, &report));
    ASSERT_CLOSE(starcell_report_number(report, "volume_fraction"), 0.5, 1e-14);
    starcell_report_destroy(report);
    starcell_problem_destroy(problem);
}

int main(void)
{
    const struct test tests[] = {TEST(misuse_and_a_missing_gpu_are_refused), TEST(a_borrowed_array_is_read_in_place),
                                 TEST(a_laminate_on_the_gpu_has_its_closed_form),
                                 TEST(a_nodal_design_matches_the_host_s_without_crossing_the_bus),
                                 TEST(host_memory_and_values_out_of_range_are_refused)};
    REQUIRE_OK(start_test_context((struct context_request){.gpu_index = -1}));
    has_gpu = context_has_gpu(test_context());
    stop_test_context();
    const int status = RUN_TESTS("device", tests);
    starcell_finalize();
    return status;
}
