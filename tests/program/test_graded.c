/* One cell of a family, and graded blocks. */
#include "tests/program/families.h"
#include "tests/program/shell.h"

enum { N = 40 };
static const struct strut_family FLAT = {.dim = 2, .n = N};

static double cross_area(double value)
{
    return 1 - pow(1 - strut_width(value), 2);
}

static void at_takes_the_blend_of_two_members(void)
{
    enter_new_folder();
    write_family("f.nc", FLAT);
    const double values[] = {0.1, 0.13, 0.2, 0.35, 0.4};
    for (size_t v = 0; v < sizeof values / sizeof values[0]; v++) {
        const struct outcome drawn = succeed("starcell export f.nc cell.svg --at %g --json", values[v]);
        ASSERT_CLOSE(number(drawn, "outline.area"), cross_area(values[v]), 5e-3);
        ASSERT_NEAR(number(drawn, "family.value"), values[v], 0);
    }
    static double voxels[N * N];
    succeed("starcell export f.nc cell.npy --at 0.15");
    REQUIRE(read_array("cell.npy", voxels, N * N) == N * N);
    for (int j = 0; j < N; j++)
        ASSERT_NEAR(voxels[j], j >= 15 && j < 25, 0);
}

static void the_cell_has_the_target_of_its_value(void)
{
    enter_new_folder();
    write_family("f.nc", FLAT);
    const struct outcome cell = succeed("starcell homogenize f.nc --at 0.15 --json");
    ASSERT_CLOSE(number(cell, "volume_fraction"), cross_area(0.15), 5e-3);
    CU_ASSERT_STRING_EQUAL(word(cell, "family.key"), "target.young_modulus");
    CU_ASSERT(number(cell, "family.range.0") == 0.1 && number(cell, "family.range.1") == 0.4);
    const char *page = succeed("starcell export f.nc page.html --at 0.15 >/dev/null && cat page.html").output;
    ASSERT_CONTAINS(page, "from a family, at target.young_modulus = 0.15");
    ASSERT_CONTAINS(page, "young_modulus&#34;: 0.15");
    CU_ASSERT(!strstr(page, "did not converge") && !strstr(page, "bjective"));
    const struct outcome start = succeed("starcell evaluate --set initial_density.source=f.nc --at 0.15 --json "
                                         "--set 'grid.nb_grid_pts=[40,40]'");
    ASSERT_CLOSE(number(start, "volume_fraction"), cross_area(0.15), 1e-9);
}

static void a_family_is_never_read_without_a_value_that_it_holds(void)
{
    enter_new_folder();
    write_family("f.nc", FLAT);
    write_pattern("cell.npy", N, N, 0, 0.5);
    assert_fails(2, "family over target.young_modulus from 0.1 to 0.4", "starcell homogenize f.nc");
    assert_fails(2, "--at VALUE", "starcell export f.nc out.stl");
    assert_fails(2, "--at VALUE", "starcell evaluate --set initial_density.source=f.nc");
    assert_fails(2, "one cell is needed",
                 "starcell evaluate --set initial_density.source=cell.npy --direction f.nc --hessian-product h.npy");
    assert_fails(2, "cell.npy is none", "starcell homogenize cell.npy --at 0.2");
    assert_fails(2, "--at is 0.4001, but", "starcell homogenize f.nc --at 0.4001");
    assert_fails(2, "--at is 0.0999, but", "starcell homogenize f.nc --at 0.0999");
    assert_fails(2, "must be a number", "starcell homogenize f.nc --at nan");
    ASSERT_NEAR(number(succeed("starcell export f.nc out.npy --at %.17g --json", 0.4F), "family.value"), 0.4, 0);
}

static void a_damaged_family_is_refused(void)
{
    const struct {
        struct strut_family family;
        const char *cause;
    } cases[] = {{{2, N, .values = (const double[]){0.1, 0.4, 0.2}}, "value 3 of the attribute"},
                 {{2, N, .values = (const double[]){NAN, 0.2, 0.4}}, "value 1 of the attribute"},
                 {{2, N, .value_count = 2}, "2 values for 3 frames"},
                 {{2, N, .key = "target.colour"}, "must name a key"},
                 {{2, N, .key = "output.file"}, "must name a key"},
                 {{2, N, .lacks_level_set = true}, "has no level_set"}};
    enter_new_folder();
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++) {
        write_family("f.nc", cases[c].family);
        assert_fails(2, cases[c].cause, "starcell export f.nc out.npy --at 0.15");
    }
    write_family("f.nc", FLAT);
    succeed("truncate -s -100 f.nc");
    assert_fails(2, "lacks some of its 3 members", "starcell export f.nc out.npy --at 0.15");
}

int main(void)
{
    const struct test tests[] = {TEST(at_takes_the_blend_of_two_members), TEST(the_cell_has_the_target_of_its_value),
                                 TEST(a_family_is_never_read_without_a_value_that_it_holds),
                                 TEST(a_damaged_family_is_refused)};
    return RUN_TESTS("graded", tests);
}
