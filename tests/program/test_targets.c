/* Each kind of target, from the command line to the result and its exports. */
#include "tests/program/shell.h"

#include <math.h>

#define SMALL                                                                                                          \
    " --set grid.nb_grid_pts=[24,24] --set regularization.weight=0.005 --set optimizer.gradient_tolerance=0.3 --json "
#define TIGHT " --set inner_solver.tolerance=1e-10 --json "

static void runs_reach_every_kind_of_tensor(void)
{
    const char *const targets[] = {
        "--set 'target.stiffness=[[0.3,0.06,0.03],[0.06,0.15,0.02],[0.03,0.02,0.06]]'",
        "--set 'target.stiffness=[[0.3,null,null],[null,0.1,null],[null,null,null]]' --set target.norm=energy",
        "--set 'target.constants={\"E1\":0.25,\"E2\":0.12,\"G12\":0.05,\"nu12\":0.3}' --set material.plane=stress",
        "--set 'target.conductivity=[[3,0.5],[0.5,2]]' --set material.conductivity=10",
        "--set target.conductivity=0.27 --set target.bulk_modulus=0.12"};
    enter_new_folder();
    for (size_t t = 0; t < sizeof targets / sizeof targets[0]; t++) {
        const struct outcome run = succeed("starcell optimize %s" SMALL, targets[t]);
        ASSERT_NEAR(number(run, "target_error"), 0, 0.05);
        const struct outcome again = succeed("starcell homogenize design.nc --json");
        assert_same_stiffness(again, run, 1e-3);
        if (t >= 3) {
            ASSERT_NEAR(number(run, "conductivity_error"), 0, 0.05);
            ASSERT_CLOSE(number(again, "conductivity.1.1"), number(run, "conductivity.1.1"), 1e-3);
        }
        succeed("starcell export design.nc a.html && ! sed 's/base64,.*//' a.html | grep -i nan");
    }
    ASSERT_CONTAINS(succeed("cat a.html").output, "&kappa;22</th><td>0.27</td>");
}

static void conductivity_is_reported_without_a_target_for_it(void)
{
    enter_new_folder();
    const struct outcome run =
        succeed("starcell optimize --set material.conductivity=5 --set optimizer.max_iterations=3" SMALL);
    const struct outcome again =
        succeed("starcell evaluate --set initial_density.source=design.nc --set material.conductivity=5" SMALL);
    ASSERT_CLOSE(number(run, "conductivity.0.0"), number(again, "conductivity.0.0"), 1e-4);
    ASSERT_CLOSE(number(run, "misfit"), number(again, "misfit"), 1e-2);
    ASSERT_CONTAINS(succeed("starcell homogenize design.nc").output, "\nconductivity\n");
}

static void a_maximum_stands_beside_its_bound(void)
{
    const double layers[4 * 2] = {1, 1, 0, 0, 0, 0, 0, 0};
    const char *settings = "--set target.maximize=conductivity --set constraints.volume_fraction=0.25 --set "
                           "discretization.density=element --set material.void_ratio=0";
    enter_new_folder();
    write_array("layers.npy", 4, 2, 0, layers);
    const struct outcome outcome =
        succeed("starcell evaluate --set initial_density.source=layers.npy %s" TIGHT, settings);
    ASSERT_CLOSE(number(outcome, "maximized.value"), 0.125, 1e-9);
    ASSERT_CLOSE(number(outcome, "maximized.bound"), 0.25 / 1.75, 1e-12);
    ASSERT_CLOSE(number(outcome, "misfit"), -log(0.875), 1e-6);
    CU_ASSERT(json_is_null(member(outcome, "target_error")));
    ASSERT_CONTAINS(succeed("starcell evaluate --set initial_density.source=layers.npy %s", settings).output,
                    "87.5 % of the Hashin-Shtrikman bound");
    ASSERT_CONTAINS(succeed("starcell export layers.npy a.html %s && cat a.html", settings).output, "<td>0.1429</td>");
}

static void a_sheet_keeps_its_tensor_in_the_card(void)
{
    const double solid[] = {1, 1, 1, 1};
    enter_new_folder();
    write_array("solid.npy", 2, 2, 0, solid);
    ASSERT_CONTAINS(succeed("starcell export solid.npy a.inp --set material.plane=stress && cat a.inp").output,
                    "1.0989010989e+00, 3.2967032967e-01, 1.0989010989e+00, 0.0000000000e+00, 0.0000000000e+00, 1.0000");
}

static void ranks_agree_on_conduction(void)
{
    need_launcher();
    enter_new_folder();
    write_pattern("y.npy", 9, 4, 5, 0.5);
    const char *command = "starcell evaluate --set initial_density.source=y.npy --set target.conductivity=0.2 --set "
                          "target.shear_modulus=0.04 --set compute.device=cpu --direction y.npy";
    succeed("%s --gradient g1.npy --hessian-product h1.npy && ranks 3 %s --gradient g3.npy --hessian-product h3.npy && "
            "cmp g1.npy g3.npy && cmp h1.npy h3.npy",
            command, command);
}

static void impossible_targets_are_told_before_the_run(void)
{
    enter_new_folder();
    assert_fails(2, "positive semidefinite",
                 "starcell optimize --set 'target.stiffness=[[1,2,0],[2,1,0],[0,0,1]]'" SMALL);
    assert_fails(2, "positive semidefinite", "starcell optimize --set 'target.conductivity=[[1,2],[2,1]]'" SMALL);
    ASSERT_CONTAINS(succeed("starcell optimize --set target.conductivity=2 --set optimizer.max_iterations=1" SMALL).log,
                    "the units of material.conductivity");
}

int main(void)
{
    const struct test tests[] = {
        TEST(runs_reach_every_kind_of_tensor),   TEST(conductivity_is_reported_without_a_target_for_it),
        TEST(a_maximum_stands_beside_its_bound), TEST(a_sheet_keeps_its_tensor_in_the_card),
        TEST(ranks_agree_on_conduction),         TEST(impossible_targets_are_told_before_the_run)};
    return RUN_TESTS("targets", tests);
}
