/* Bad input gets status 2 and one message, and changes no file. */
#include "tests/program/shell.h"

#include <math.h>

#define REFUSED(cause, ...) assert_fails(2, cause, __VA_ARGS__)

/* A folder with inputs, and with earlier results that must survive. */
static void enter_used_folder(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [8, 6]}, \"output\": {\"dump_every\": 1}}");
    write_pattern("x.npy", 8, 6, 0, 0.5);
    write_pattern("y.npy", 8, 6, 0, -3);
    succeed("for name in design.nc restart.json g.npy hy.npy out.png; do echo earlier >$name; done");
}

static void refuses_bad_command_lines(void)
{
    enter_used_folder();
    REFUSED("examples/quickstart.json", "starcell");
    REFUSED("examples/quickstart.json", "starcell optimize --json");
    REFUSED("\"optimise\" is neither", "starcell optimise run.json");
    REFUSED("--colour", "starcell run.json --colour red");
    REFUSED("-x", "starcell run.json -x");
    REFUSED("section.key=VALUE", "starcell run.json --set grid");
    REFUSED("section.key=VALUE", "starcell run.json --set");
    REFUSED("two control files", "starcell run.json --control run.json");
    REFUSED("\"b\" is one argument too many", "starcell homogenize x.npy b c d e");
    REFUSED("DESIGN OUT", "starcell export x.npy");
    REFUSED("FILE", "starcell --write-defaults");
    REFUSED("no settings", "starcell --write-defaults a.json --set material.void_ratio=0");
    REFUSED("--gradient needs a value", "starcell evaluate run.json --gradient --json");
    REFUSED("optimize does not take --gradient", "starcell run.json --gradient g.npy");
    REFUSED("--hessian-product is missing", "starcell evaluate run.json --direction y.npy");
    REFUSED("--direction is missing", "starcell evaluate run.json --hessian-product hy.npy");
    REFUSED("\"kernel,\"", "starcell bench --parts kernel,");
    REFUSED("\"-1\"", "starcell bench --runs -1");
}

static void refuses_unknown_formats(void)
{
    enter_used_folder();
    REFUSED("must end in .vti", "starcell homogenize x.npy --fields f.vtk");
    REFUSED(".html or .inp", "starcell export x.npy out.jpg");
}

static void refuses_bad_settings(void)
{
    enter_used_folder();
    REFUSED("missing.json", "starcell optimize missing.json");
    REFUSED("material.poisson_ratio", "starcell run.json --set material.poisson_ratio=0.5");
    REFUSED("max_iterations", "starcell run.json --set optimizer.max_iteration=5");
    REFUSED("grid.domain_lengths", "starcell run.json --set grid.domain_lengths=[1,1,1]");
    REFUSED("target.poisson_ratio", "starcell run.json --set target.young_modulus=0.1");
    REFUSED("GPU", "starcell run.json --set compute.device=gpu:99");
    REFUSED("dmdas", "STARPU_SCHED=none starcell run.json");
    REFUSED("bytes", "starcell run.json --set grid.nb_grid_pts=[60000,8000,8000]");
    REFUSED("bytes", "starcell evaluate --set grid.nb_grid_pts=[60000,8000,8000] --gradient g.npy");
}

static void refuses_bad_designs(void)
{
    enter_used_folder();
    write_pattern("dense.npy", 8, 6, 0, 1.5);
    write_pattern("nan.npy", 8, 6, 0, NAN);
    succeed("head -c 300 x.npy >short.npy");
    const char *const designs[] = {"dense.npy", "nan.npy", "short.npy", "missing.npy", "g.npy"};
    for (size_t i = 0; i < sizeof designs / sizeof designs[0]; i++) {
        REFUSED(designs[i], "starcell run.json --set initial_density.source=%s", designs[i]);
        REFUSED(designs[i], "starcell homogenize %s", designs[i]);
        REFUSED(designs[i], "starcell export %s out.png", designs[i]);
        REFUSED(designs[i], "starcell export %s hy.npy", designs[i]);
    }
    REFUSED("filtered_random", "starcell run.json --set initial_density.source=randon");
    REFUSED("3 axes", "starcell run.json --set initial_density.source=x.npy --set grid.nb_grid_pts=[4,4,4]");
    REFUSED("as stored", "starcell export x.npy g.npy --set grid.nb_grid_pts=[4,4]");
    const char *evaluate = "starcell evaluate run.json --gradient g.npy --hessian-product hy.npy";
    REFUSED("nan.npy", "%s --direction nan.npy", evaluate);
    REFUSED("8 x 6", "%s --direction y.npy --set grid.nb_grid_pts=[6,8]", evaluate);
}

static void refuses_outputs_that_would_lose_work(void)
{
    enter_used_folder();
    succeed("ln -s x.npy link.npy && mkdir folder.npy");
    REFUSED("output.file", "starcell run.json --set output.file=missing/design.nc");
    REFUSED("output.restart_control", "starcell run.json --set output.restart_control=missing/restart.json");
    REFUSED("output.restart_control", "starcell run.json --set output.restart_control=./design.nc");
    REFUSED("the control file", "starcell run.json --set output.file=run.json");
    REFUSED("initial_density.source",
            "starcell run.json --set initial_density.source=x.npy --set output.file=link.npy");
    REFUSED("initial_density.source", "starcell evaluate --set initial_density.source=x.npy --gradient link.npy");
    REFUSED("--gradient", "starcell evaluate run.json --gradient folder.npy");
    REFUSED(".npy", "starcell evaluate run.json --gradient design.nc");
    const char *evaluate = "starcell evaluate run.json --gradient g.npy --direction y.npy --hessian-product";
    REFUSED("--gradient", "%s ./g.npy", evaluate);
    REFUSED("--direction", "%s y.npy", evaluate);
    REFUSED("missing/hy.npy", "%s missing/hy.npy", evaluate);
    REFUSED("same file", "starcell export x.npy link.npy");
    REFUSED("missing/out.png", "starcell export x.npy missing/out.png");
    REFUSED("missing/", "starcell --write-defaults missing/all.json");
    REFUSED("run.json/traces", "starcell run.json --trace run.json/traces");
}

static void a_direction_beyond_single_precision_is_named(void)
{
    enter_used_folder();
    write_pattern("y.npy", 8, 6, 0, 1e60);
    assert_fails(
        1, "overflowed",
        "starcell evaluate run.json --direction y.npy --hessian-product hy.npy --set compute.precision=single");
}

int main(void)
{
    const struct test tests[] = {TEST(refuses_bad_command_lines),
                                 TEST(refuses_unknown_formats),
                                 TEST(refuses_bad_settings),
                                 TEST(refuses_bad_designs),
                                 TEST(refuses_outputs_that_would_lose_work),
                                 TEST(a_direction_beyond_single_precision_is_named)};
    return RUN_TESTS("refusals", tests);
}
