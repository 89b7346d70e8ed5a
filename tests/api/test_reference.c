/* muTopOpt's numbers, through the public interface. With --own-mpi it starts MPI itself, as a parallel caller does. */
#include "tests/harness.h"

#include <jansson.h>
#include <math.h>
#include <mpi.h>
#include <starcell.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VALUES = 256 };

struct numbers {
    double at[MAX_VALUES];
    size_t count;
};

/* Adds the numbers of nested lists to those from `next` on. */
static void accumulate(struct numbers *sum, size_t *next, const json_t *value)
{
    if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            accumulate(sum, next, json_array_get(value, i));
        return;
    }
    REQUIRE(json_is_number(value) && *next < MAX_VALUES);
    sum->at[(*next)++] += json_number_value(value);
    sum->count = *next;
}

/* The member `key` of `first`, plus that of `second` unless it is NULL. */
static struct numbers numbers_of(const json_t *first, const json_t *second, const char *key)
{
    struct numbers sum = {0};
    accumulate(&sum, &(size_t){0}, json_object_get(first, key));
    if (second)
        accumulate(&sum, &(size_t){0}, json_object_get(second, key));
    return sum;
}

static void assert_part_matches(const double *found, size_t count, struct numbers expected, size_t offset,
                                double tolerance)
{
    REQUIRE(offset + count <= expected.count);
    double largest = 0;
    for (size_t i = 0; i < expected.count; i++)
        largest = fmax(largest, fabs(expected.at[i]));
    for (size_t i = 0; i < count; i++)
        if (!ASSERT_NEAR(found[i], expected.at[offset + i], tolerance * largest))
            return;
}

static void assert_reported(const starcell_report *report, const char *key, struct numbers expected, double tolerance)
{
    struct numbers found;
    REQUIRE_OK(starcell_report_array(report, key, found.at, MAX_VALUES, &found.count));
    CU_ASSERT_EQUAL(found.count, expected.count);
    assert_part_matches(found.at, found.count, expected, 0, tolerance);
}

static void set_json(starcell_settings *settings, const char *key, const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    REQUIRE_OK(starcell_settings_set(settings, key, text));
    free(text);
}

static void set_target(starcell_settings *settings, const json_t *inputs)
{
    const json_t *moduli = json_object_get(inputs, "target");
    if (moduli) {
        set_json(settings, "target.bulk_modulus", json_object_get(moduli, "K"));
        set_json(settings, "target.shear_modulus", json_object_get(moduli, "G"));
        return;
    }
    json_t *cases = json_deep_copy(json_object_get(inputs, "load_cases"));
    for (size_t i = 0; i < json_array_size(cases); i++) {
        json_t *load_case = json_array_get(cases, i);
        json_object_set(load_case, "stress", json_object_get(load_case, "target_stress"));
        json_object_del(load_case, "target_stress");
    }
    set_json(settings, "target.load_cases", cases);
    json_decref(cases);
}

static starcell_problem *create_problem(const json_t *inputs, const char *well, bool single)
{
    static const char *const keys[][2] = {{"grid.nb_grid_pts", "grid"},
                                          {"grid.domain_lengths", "lengths"},
                                          {"discretization.element", "element"},
                                          {"discretization.density", "design"},
                                          {"material.young_modulus", "E"},
                                          {"material.poisson_ratio", "nu"},
                                          {"material.simp_exponent", "penalty"},
                                          {"material.void_ratio", "void_ratio"},
                                          {"regularization.interface_width", "eta"},
                                          {"regularization.weight", "weight"}};
    starcell_settings *settings = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, NULL));
    for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++)
        set_json(settings, keys[i][0], json_object_get(inputs, keys[i][1]));
    set_target(settings, inputs);
    REQUIRE_OK(starcell_settings_set(settings, "regularization.double_well", well));
    REQUIRE_OK(starcell_settings_set(settings, "compute.precision", single ? "single" : "double"));
    REQUIRE_OK(starcell_settings_set(settings, "inner_solver.tolerance", single ? "1e-6" : "1e-10"));
    starcell_problem *problem = NULL;
    REQUIRE_OK(starcell_problem_create(&problem, settings, STARCELL_USE_HESSIAN));
    starcell_settings_destroy(settings);
    return problem;
}

/* Where this rank's values begin in a whole field. */
static size_t own_offset(const starcell_problem *problem)
{
    int dimension = 0, points[3], first = 0, planes = 0;
    REQUIRE_OK(starcell_problem_grid(problem, &dimension, points));
    REQUIRE_OK(starcell_problem_planes(problem, &first, &planes));
    CU_ASSERT_EQUAL(starcell_problem_size(problem), (size_t)planes * points[1] * points[2]);
    return (size_t)first * points[1] * points[2];
}

static void compare_with(const json_t *reference, const char *well, bool single)
{
    const double tolerance = single ? 1e-3 : 1e-7;
    const json_t *inputs = json_object_get(reference, "inputs"), *outputs = json_object_get(reference, "outputs");
    char term[64];
    snprintf(term, sizeof term, "regularization_%s", well);
    const json_t *misfit = json_object_get(outputs, "misfit"), *regularization = json_object_get(outputs, term);
    REQUIRE(misfit && regularization);

    starcell_problem *problem = create_problem(inputs, well, single);
    const size_t size = starcell_problem_size(problem), offset = own_offset(problem);
    const struct numbers density = numbers_of(inputs, NULL, "density"), direction = numbers_of(inputs, NULL, "v");
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_problem_set_design(problem, density.at + offset, size));
    REQUIRE_OK(starcell_problem_evaluate(problem, 0, &report));
    assert_reported(report, "stiffness", numbers_of(outputs, NULL, "stiffness"), tolerance);
    assert_reported(report, "mean_stress", numbers_of(outputs, NULL, "mean_stress"), tolerance);
    assert_reported(report, "misfit", numbers_of(misfit, NULL, "value"), tolerance);
    assert_reported(report, "regularization", numbers_of(regularization, NULL, "value"), tolerance);
    assert_reported(report, "objective", numbers_of(misfit, regularization, "value"), tolerance);
    starcell_report_destroy(report);

    double found[MAX_VALUES];
    REQUIRE_OK(starcell_problem_gradient(problem, found, size));
    assert_part_matches(found, size, numbers_of(misfit, regularization, "gradient"), offset, tolerance);
    REQUIRE_OK(starcell_problem_hessian_product(problem, 0, direction.at + offset, found, size));
    assert_part_matches(found, size, numbers_of(misfit, regularization, "hessian_product"), offset, tolerance);
    REQUIRE_OK(starcell_problem_gradient(problem, found, size));
    assert_part_matches(found, size, numbers_of(misfit, regularization, "gradient"), offset, tolerance);
    starcell_problem_destroy(problem);
}

static void check_case(const char *name, bool single)
{
    char path[128];
    snprintf(path, sizeof path, "tests/data/reference/%s.json", name);
    json_t *reference = json_load_file(source_path(path), 0, NULL);
    REQUIRE(reference);
    compare_with(reference, "lumped", single);
    if (strstr(name, "nodal"))
        compare_with(reference, "consistent", single);
    json_decref(reference);
}

static void matches_q1_in_2d(void)
{
    check_case("2d_q1_nodal_13x7", false);
    check_case("2d_q1_element_13x7", false);
}

static void matches_p1_in_2d(void)
{
    check_case("2d_p1_nodal_12x10", false);
    check_case("2d_p1_element_11x9", false);
}

static void matches_q1_in_3d(void)
{
    check_case("3d_q1_nodal_6x5x4", false);
    check_case("3d_q1_element_7x5x3", false);
}

static void matches_p1_in_3d(void)
{
    check_case("3d_p1_nodal_4x5x7", false);
    check_case("3d_p1_element_6x5x4", false);
}

static void matches_2d_in_single_precision(void)
{
    check_case("2d_q1_element_13x7", true);
}

static void matches_3d_in_single_precision(void)
{
    check_case("3d_q1_nodal_6x5x4", true);
    check_case("3d_p1_element_6x5x4", true);
}

int main(int count, char **words)
{
    const bool own_mpi = count > 1 && strcmp(words[1], "--own-mpi") == 0;
    if (own_mpi) {
        int threading = 0, ranks = 0;
        REQUIRE(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading) == MPI_SUCCESS);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
        REQUIRE_OK(starcell_initialize());
        REQUIRE(starcell_rank_count() == ranks);
    }
    const struct test tests[] = {TEST(matches_q1_in_2d),
                                 TEST(matches_p1_in_2d),
                                 TEST(matches_q1_in_3d),
                                 TEST(matches_p1_in_3d),
                                 TEST(matches_2d_in_single_precision),
                                 TEST(matches_3d_in_single_precision)};
    const int status = RUN_TESTS("reference", tests);
    starcell_finalize();
    if (own_mpi)
        REQUIRE(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS && MPI_Finalize() == MPI_SUCCESS);
    return status;
}
