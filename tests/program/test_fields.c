/* homogenize --fields: the local strain, stress and heat flux. */
#include "tests/program/composites.h"
#include "tests/program/named_arrays.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIGHT " --set inner_solver.tolerance=1e-10 --json "

static void mean_stresses_are_the_stiffness(void)
{
    static const char *const names[] = {"stress_11", "stress_22", "stress_33", "stress_23", "stress_13", "stress_12"};
    static const int components[] = {XX, YY, ZZ, YZ, XZ, XY};
    enter_new_folder();
    write_pattern("cell.npy", 5, 4, 3, 0.5);
    for (int p1 = 0; p1 < 2; p1++) {
        const struct outcome outcome = succeed("starcell homogenize cell.npy --fields f.VTI --voxel-size 1,2,1.5 --set "
                                               "material.young_modulus=7 --set discretization.element=%s" TIGHT,
                                               p1 ? "p1" : "q1");
        for (int b = 0; b < 6; b++) {
            REQUIRE(read_named_array("f.VTI", names[b]) == (size_t)60 * COMPONENTS);
            for (int a = 0; a < 6; a++) {
                char key[32];
                double sum = 0;
                snprintf(key, sizeof key, "stiffness.%d.%d", a, b);
                for (int v = 0; v < 60; v++)
                    sum += values[v * COMPONENTS + components[a]];
                ASSERT_NEAR(sum / 60, number(outcome, key), 1e-6);
            }
        }
    }
}

/* Across layers the stress is uniform, so the soft layer takes most of the strain. */
static void a_sheared_laminate_has_its_closed_form(void)
{
    const double layers[4 * 2] = {1, 1, 0, 0, 0, 0, 0, 0}, stress = 0.02 / (0.25 + 0.75 / 0.1) / 2.6;
    enter_new_folder();
    write_array("layers.npy", 4, 2, 0, layers);
    succeed("starcell homogenize layers.npy --fields f.vti --set material.void_ratio=0.1 --set "
            "'target.load_cases=[{\"strain\": [[0,0.01],[0.01,0]], \"stress\": [[0,1],[1,0]]}]'" TIGHT);
    REQUIRE(read_named_array("f.vti", "von_mises_case1") == 8);
    for (int v = 0; v < 8; v++)
        ASSERT_CLOSE(values[v], sqrt(3) * stress, 1e-5);
    read_named_array("f.vti", "strain_case1");
    for (int v = 0; v < 8; v++)
        ASSERT_CLOSE(values[v * COMPONENTS + XY], 1.3 * stress / (v % 4 == 0 ? 1 : 0.1), 1e-5);
    assert_same_stiffness(succeed("starcell homogenize f.vti" TIGHT), succeed("starcell homogenize layers.npy" TIGHT),
                          1e-9);
}

static void the_third_axis_follows_the_plane(void)
{
    const double solid[] = {1, 1, 1, 1};
    enter_new_folder();
    write_array("solid.npy", 2, 2, 0, solid);
    succeed("starcell homogenize solid.npy --fields strain.vti && "
            "starcell homogenize solid.npy --fields stress.vti --set material.plane=stress");
    read_named_array("strain.vti", "stress_11");
    ASSERT_CLOSE(values[ZZ], 0.3 / (1.3 * 0.4), 1e-6);
    read_named_array("stress.vti", "stress_11");
    ASSERT_CLOSE(values[XX], 1.098901, 1e-6);
    ASSERT_NEAR(values[ZZ], 0, 1e-12);
    read_named_array("stress.vti", "strain_11");
    ASSERT_CLOSE(values[ZZ], -0.3 / 0.7, 1e-6);
}

static int two_layers(const int at[3], const int n[3])
{
    (void)n;
    return at[0] < 1 ? 1 : 2;
}

/* Along the layers all take one strain, and across them nothing is stressed. In 3D they are held along two axes. */
static void a_warmed_laminate_has_its_closed_form(void)
{
    enter_new_folder();
    write_phases(SOLIDS, 2);
    for (int kind = 0; kind < 3; kind++) {
        const bool is_solid = kind == 0, is_prism = kind == 1;
        write_labels("cell.npy", 4, 2, is_solid ? 2 : 0, two_layers);
        succeed("starcell homogenize cell.npy --control c.json --fields f.vti --set material.plane=%s" TIGHT,
                kind == 2 ? "stress" : "strain");
        double modulus[2], free_strain[2];
        for (int p = 0; p < 2; p++) {
            const double nu = SOLIDS[p].poisson;
            modulus[p] = SOLIDS[p].young / (is_solid ? 1 - nu : is_prism ? 1 - nu * nu : 1);
            free_strain[p] = SOLIDS[p].expansion * (is_prism ? 1 + nu : 1);
        }
        const double strain =
            (modulus[0] * free_strain[0] + 3 * modulus[1] * free_strain[1]) / (modulus[0] + 3 * modulus[1]);
        REQUIRE(read_named_array("f.vti", "stress_thermal") == (size_t)(is_solid ? 16 : 8) * COMPONENTS);
        for (int p = 0; p < 2; p++) {
            const float *stress = values + (size_t)p * COMPONENTS;
            const double along = modulus[p] * (strain - free_strain[p]);
            ASSERT_NEAR(stress[XX], 0, 1e-9);
            ASSERT_CLOSE(stress[YY], along, 1e-6);
            ASSERT_CLOSE(stress[ZZ],
                         is_solid   ? along
                         : is_prism ? SOLIDS[p].poisson * along - SOLIDS[p].young * SOLIDS[p].expansion
                                    : 0,
                         1e-6);
        }
        read_named_array("f.vti", "heat_flux_1");
        ASSERT_CLOSE(values[3], -4 / (1 / SOLIDS[0].conductivity + 3 / SOLIDS[1].conductivity), 1e-6);
        read_named_array("f.vti", "heat_flux_2");
        ASSERT_CLOSE(values[1], -SOLIDS[0].conductivity, 1e-6);
        ASSERT_CLOSE(values[4], -SOLIDS[1].conductivity, 1e-6);
    }
}

static double mean_of(const char *name, int components, int component)
{
    const size_t count = read_named_array("f.vti", name);
    double sum = 0;
    for (size_t v = (size_t)component; v < count; v += (size_t)components)
        sum += values[v];
    return sum * components / (double)count;
}

static void check_composite_means(const char *device)
{
    static const int components[] = {XX, YY, ZZ, YZ, XZ, XY};
    write_phases(SOLIDS, 3);
    write_labels("cell.npy", 5, 4, 3, scattered);
    const struct outcome cell =
        succeed("starcell homogenize cell.npy --control c.json --fields f.vti --set compute.device=%s" TIGHT, device);
    for (int a = 0; a < 6; a++) {
        ASSERT_NEAR(mean_of("stress_22", COMPONENTS, components[a]), entry(cell, "stiffness", a, 1), 1e-5);
        ASSERT_NEAR(mean_of("stress_thermal", COMPONENTS, a), 0, 1e-10);
    }
    CU_ASSERT(mean_of("von_mises_thermal", 1, 0) > 1e-5);
    for (int i = 0; i < 3; i++)
        ASSERT_NEAR(mean_of("heat_flux_3", 3, i), -entry(cell, "conductivity", i, 2), 1e-6);
    ASSERT_CLOSE(mean_of("density", 1, 0), number(cell, "volume_fraction"), 1e-12);
    assert_same_stiffness(succeed("starcell homogenize f.vti --control c.json" TIGHT), cell, 1e-9);
}

static void a_composites_fields_average_to_its_tensors(void)
{
    enter_new_folder();
    check_composite_means("cpu");
}

static void so_they_do_on_a_gpu(void)
{
    enter_new_folder();
    need_gpu();
    check_composite_means("gpu");
}

static int islands(const int at[3], const int n[3])
{
    return scattered(at, n) == 0 ? 1 : 2;
}

static void a_stiff_phase_in_a_soft_one_gets_its_stress(void)
{
    static float exact[MOST_VOXELS * COMPONENTS];
    enter_new_folder();
    write_phases((const struct test_phase[]){{200, 0.3, 0, 0}, {1e-3, 0.45, 0, 0}}, 2);
    write_labels("cell.npy", 12, 10, 0, islands);
    succeed("starcell homogenize cell.npy --control c.json --fields a.vti && starcell homogenize cell.npy --control "
            "c.json --fields b.vti" TIGHT);
    const size_t count = read_named_array("b.vti", "stress_11");
    memcpy(exact, values, sizeof exact);
    REQUIRE(count == (size_t)120 * COMPONENTS && read_named_array("a.vti", "stress_11") == count);
    for (size_t v = 0; v < count; v++)
        ASSERT_NEAR(values[v], exact[v], 5e-5); /* about 1 % of the stress */
}

static void ranks_write_the_same_file(void)
{
    need_launcher();
    enter_new_folder();
    write_pattern("cell.npy", 8, 4, 3, 0.5);
    const char *command = "starcell homogenize cell.npy --set compute.device=cpu --fields";
    succeed("%s a.vti && ranks 2 %s b.vti && cmp a.vti b.vti", command, command);
    /* With an idle rank, and more layers than travel at once. */
    write_phases(SOLIDS, 3);
    write_labels("cell.npy", 5, 3, 37, scattered);
    succeed("%s a.vti --control c.json --set compute.tiles=2 && ranks 3 %s b.vti --control c.json && cmp a.vti b.vti",
            command, command);
    succeed("starcell export a.vti back.npy --control c.json && cmp cell.npy back.npy");
}

static void refuses_a_file_that_it_cannot_write(void)
{
    enter_new_folder();
    write_pattern("cell.npy", 16, 16, 0, 0.5);
    succeed("starcell export cell.npy cell.vti");
    assert_fails(2, "the design", "starcell homogenize cell.vti --fields ./cell.vti");
    assert_fails(2, "missing", "starcell homogenize cell.npy --fields missing/f.vti");
    assert_fails(2, "does not take --fields", "starcell export cell.npy a.png --fields f.vti");
    assert_fails(1, "cell.vti", "(ulimit -f 8; starcell homogenize cell.npy --fields cell.vti)");
}

int main(void)
{
    const struct test tests[] = {TEST(mean_stresses_are_the_stiffness),
                                 TEST(a_sheared_laminate_has_its_closed_form),
                                 TEST(the_third_axis_follows_the_plane),
                                 TEST(a_warmed_laminate_has_its_closed_form),
                                 TEST(a_composites_fields_average_to_its_tensors),
                                 TEST(so_they_do_on_a_gpu),
                                 TEST(a_stiff_phase_in_a_soft_one_gets_its_stress),
                                 TEST(ranks_write_the_same_file),
                                 TEST(refuses_a_file_that_it_cannot_write)};
    return RUN_TESTS("fields", tests);
}
