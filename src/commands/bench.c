/* The bench command. */
#include "base/clock.h"
#include "commands/bench_cell.h"
#include "commands/commands.h"
#include "commands/field_files.h"
#include "commands/inputs.h"
#include "commands/machine.h"
#include "physics/kernel_speed.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/codelet.h"
#include "settings/resolve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum part { PART_KERNEL, PART_HOMOGENIZE, PART_GRADIENT, PART_HESSIAN, PART_COUNT };
enum { MAX_RUNS = 100 };

static const char *const part_names[PART_COUNT] = {"kernel", "homogenize", "gradient", "hessian"};

struct bench {
    struct job *job;
    bool wanted[PART_COUNT];
    int runs;            /* timed calls after the first */
    double porous_share; /* 0 for the gyroid */
    struct evaluation evaluation;
};

static int parse_parts(struct bench *bench, const char *list)
{
    for (const char *word = list;; word += strcspn(word, ",") + 1) {
        const size_t length = strcspn(word, ",");
        int part = 0;
        while (part < PART_COUNT &&
               !(strlen(part_names[part]) == length && strncmp(word, part_names[part], length) == 0))
            part++;
        if (part == PART_COUNT)
            return fail(STARCELL_ERR_ARGUMENT,
                        "--parts is \"%s\"; it must list some of kernel, homogenize, gradient and hessian, with commas",
                        list);
        bench->wanted[part] = true;
        if (!word[length])
            return STARCELL_OK;
    }
}

static int parse_runs(struct bench *bench, const char *text)
{
    char *end = NULL;
    const long runs = strtol(text, &end, 10);
    if (*end || runs < 0 || runs > MAX_RUNS)
        return fail(STARCELL_ERR_ARGUMENT, "--runs is \"%s\"; it must be a whole number from 0 to %d", text, MAX_RUNS);
    bench->runs = (int)runs;
    return STARCELL_OK;
}

static int parse_share(struct bench *bench, const char *text)
{
    char *end = NULL;
    bench->porous_share = strtod(text, &end);
    if (*end || !(bench->porous_share > 0 && bench->porous_share < 1))
        return fail(STARCELL_ERR_ARGUMENT, "--porous is \"%s\"; it must be the solid's share, between 0 and 1", text);
    return STARCELL_OK;
}

/* The porous scan is solved as homogenize --threshold would. */
static void take_benchmark_defaults(struct settings *settings, bool porous)
{
    if (!settings_given(settings, "discretization.density"))
        settings->discretization.density = DESIGN_ELEMENT;
    if (porous)
        settings->material.void_ratio = settings_thresholded_void_ratio(settings);
    else if (isnan(settings->inner_solver.tolerance))
        settings->inner_solver.tolerance = 1e-6;
    if (!settings_given(settings, "optimizer.trust_region.hessian_tolerance"))
        settings->optimizer.trust_region.hessian_tolerance = 1e-3;
    if (settings->optimizer.trust_region.hessian_warm_start)
        notice("optimizer.trust_region.hessian_warm_start has no effect: bench solves from zero each time");
    settings->optimizer.trust_region.hessian_warm_start = false;
}

static int plan_bench(struct bench *bench)
{
    struct job *job = bench->job;
    char *const *options = job->request->options;
    const struct named_path cell = {"--write-cell", options[OPTION_WRITE_CELL]};
    if (cell.path && (options[OPTION_PARTS] || options[OPTION_RUNS]))
        return fail(STARCELL_ERR_ARGUMENT, "--write-cell measures nothing, so it takes neither --parts nor --runs");
    const bool porous = options[OPTION_POROUS];
    if (porous)
        TRY(parse_share(bench, options[OPTION_POROUS]));
    const int phases = job->settings.material.phases.count;
    TRY(parse_parts(bench, options[OPTION_PARTS] ? options[OPTION_PARTS]
                           : porous || phases    ? "homogenize"
                                                 : "kernel,gradient,hessian"));
    if (phases && (phases != 2 || cell.path || bench->wanted[PART_KERNEL] || bench->wanted[PART_GRADIENT] ||
                   bench->wanted[PART_HESSIAN] || settings_given(&job->settings, "discretization.density")))
        return fail(STARCELL_ERR_ARGUMENT,
                    "with material.phases, bench measures only --parts homogenize, on voxels of two phases: the first "
                    "in place of the void, and the second in place of the solid");
    TRY(parse_runs(bench, options[OPTION_RUNS] ? options[OPTION_RUNS] : "1"));
    if (porous ? !settings_at_default(&job->settings, "initial_density.source")
               : !settings_at_default(&job->settings, "initial_density"))
        notice("initial_density has no effect%s: bench measures its own cell", porous ? " but for its seed" : "");
    TRY(leave_out_strength(job));
    take_benchmark_defaults(&job->settings, porous);
    TRY(settings_grid(&job->settings, &job->grid));
    TRY(settings_check(&job->settings, &job->grid));
    plan_resolve(&job->plan, &job->settings, &job->grid);
    TRY(check_array_name(cell));
    return check_job_outputs(job, &cell, 1);
}

static double part_tolerance(const struct bench *bench, enum part part)
{
    const struct plan *plan = &bench->job->plan;
    return part == PART_HESSIAN    ? plan->hessian_tolerance
           : part == PART_GRADIENT ? plan->solver.tolerance
                                   : plan->solver.tensor_tolerance;
}

/* Returns once every rank has finished its tasks. */
static int finish_everywhere(const struct job *job)
{
    TRY(context_wait(job->context));
    return ranks_agree(job->ranks, STARCELL_OK);
}

/* One call from zero, until its result is on the host. A product needs an evaluation before it. */
static int call_part(struct bench *bench, enum part part, struct solve_report *solves)
{
    struct job *job = bench->job;
    const double tolerance = part_tolerance(bench, part);
    if (part == PART_HESSIAN) {
        TRY(job_hessian_product(job, tolerance, solves));
        return finish_everywhere(bench->job);
    }
    problem_forget_solutions(job->model->problem);
    TRY(isnan(tolerance) ? job_homogenize(job, NULL, &bench->evaluation)
                         : job_evaluate(job, tolerance, &bench->evaluation));
    if (part == PART_GRADIENT)
        TRY(model_gradient(job->model, job->derivative));
    *solves = bench->evaluation.solves;
    return finish_everywhere(bench->job);
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_seconds);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* One more call, with every task timed. */
static int time_codelets(struct bench *bench, enum part part, json_t **times)
{
    json_t *earlier = summary_codelet_times(bench->job->context, NULL);
    struct solve_report solves;
    context_set_timing(bench->job->context, true, bench->job->plan.synchronizes);
    const int status = call_part(bench, part, &solves);
    context_set_timing(bench->job->context, false, false);
    *times = status == STARCELL_OK ? summary_codelet_times(bench->job->context, earlier) : NULL;
    json_decref(earlier);
    return status;
}

static int measure_part(struct bench *bench, enum part part, starcell_report *report)
{
    double seconds[MAX_RUNS + 1] = {0};
    struct solve_report solves = {0};
    struct meter start = {0};
    TRY(finish_everywhere(bench->job));
    for (int run = 0; run <= bench->runs; run++) {
        start = meter_now(bench->job->context);
        TRY(call_part(bench, part, &solves));
        seconds[run] = clock_seconds() - start.seconds;
    }
    json_t *result = summary_costs(bench->job->context, start);
    result = report_put(result, "seconds", json_real(bench->runs ? median(seconds + 1, bench->runs) : seconds[0]));
    result = report_put(result, "first_seconds", json_real(seconds[0]));
    result = report_put(result, "tolerance", report_real(part_tolerance(bench, part)));
    result = report_put(result, "residual", report_real(solves.relative_residual));
    result = report_put(result, "cg_iterations", json_integer(solves.cg_iterations));
    result = report_put(result, "cg_iterations_per_solve",
                        json_real((double)solves.cg_iterations / strain_count(bench->job->grid.dim)));
    if (bench->job->plan.times_codelets) {
        json_t *times = NULL;
        const int status = time_codelets(bench, part, &times);
        result = report_put(result, "codelet_times", times);
        TRY(status);
    }
    return report_add(report, json_pack("{so}", part_names[part], result));
}

static json_t *kernel_members(struct kernel_speed speed, double voxels)
{
    const double bytes_per_second = speed.bytes / speed.seconds;
    return json_pack("{so so so so so}", "seconds", report_real(speed.seconds), "seconds_per_voxel",
                     report_real(speed.seconds / voxels), "bytes_per_second", report_real(bytes_per_second),
                     "copy_bytes_per_second", report_real(speed.copy_bytes_per_second), "share_of_copy",
                     report_real(bytes_per_second / speed.copy_bytes_per_second));
}

static int measure_kernels(const struct job *job, starcell_report *report)
{
    const struct solved_cell solved = problem_solution(job->model->problem);
    struct kernel_speed single;
    struct kernel_speed full;
    TRY(measure_kernel_speed(solved.cells[ELASTICITY], solved.scales[ELASTICITY], PRECISION_SINGLE, &single));
    TRY(measure_kernel_speed(solved.cells[ELASTICITY], solved.scales[ELASTICITY], PRECISION_DOUBLE, &full));
    const double voxels = (double)grid_points(&job->grid);
    return report_add(report, json_pack("{s{so so}}", "kernel", "float32", kernel_members(single, voxels), "float64",
                                        kernel_members(full, voxels)));
}

static int report_cell(const struct bench *bench, starcell_report *report)
{
    const int dim = bench->job->grid.dim;
    const struct voigt_matrix *c = &bench->evaluation.stiffness;
    TRY(report_add(report, summary_setup(bench->job->context, &bench->job->plan)));
    TRY(report_add(report, summary_cell(&bench->job->plan.material, &bench->evaluation)));
    if (bench->wanted[PART_GRADIENT] || bench->wanted[PART_HESSIAN])
        TRY(report_add(report, json_pack("{so}", "objective", report_real(bench->evaluation.objective))));
    return report_add(report,
                      json_pack("{si so so so}", "runs", bench->runs, "C11", report_real(c->at[0][0]), "C12",
                                report_real(c->at[0][1]), dim == 3 ? "C44" : "C33", report_real(c->at[dim][dim])));
}

static int measure(struct bench *bench, starcell_report *report)
{
    struct job *job = bench->job;
    const bool *wanted = bench->wanted;
    if (wanted[PART_HOMOGENIZE])
        TRY(measure_part(bench, PART_HOMOGENIZE, report));
    if (wanted[PART_GRADIENT])
        TRY(measure_part(bench, PART_GRADIENT, report));
    else if (wanted[PART_HESSIAN] || !wanted[PART_HOMOGENIZE])
        TRY(job_evaluate(job, job->plan.solver.tolerance, &bench->evaluation));
    if (wanted[PART_HESSIAN]) {
        TRY(bench_write_direction(job->direction, &job->grid));
        TRY(measure_part(bench, PART_HESSIAN, report));
    }
    /* Before the kernels, whose own fields no run needs. */
    TRY(report_memory(bench->job->context, report, &job->grid));
    return wanted[PART_KERNEL] ? measure_kernels(job, report) : STARCELL_OK;
}

static int write_design(const struct bench *bench)
{
    const struct job *job = bench->job;
    TRY(bench->porous_share > 0 ? bench_write_porous(job->design, &job->grid, bench->porous_share, job->plan.start.seed)
                                : bench_write_design(job->design, &job->grid));
    return job->plan.material.phases ? bench_cut_into_phases(job->design, job->plan.material.phases) : STARCELL_OK;
}

static int write_cell(const struct bench *bench, const char *path, starcell_report *report)
{
    struct job *job = bench->job;
    TRY(job_start_runtime(job));
    TRY(field_create_host_if_room(&job->design, job->context, &job->grid));
    TRY(write_design(bench));
    TRY(field_save(job->design, &job->grid, path));
    return report_add(report, json_pack("{so so}", "file", report_string(path), "grid", summary_points(&job->grid)));
}

static int run_bench(struct job *job, starcell_report *report, void *closure)
{
    (void)closure;
    struct bench bench = {.job = job};
    TRY(ranks_agree(job->ranks, plan_bench(&bench)));
    if (job->request->options[OPTION_WRITE_CELL])
        return write_cell(&bench, job->request->options[OPTION_WRITE_CELL], report);

    const enum problem_use lesser_use = bench.wanted[PART_GRADIENT] ? USE_GRADIENT : USE_TENSORS;
    job->takes_any_gpu = true; /* its start is not timed */
    TRY(job_start_model(job, bench.wanted[PART_HESSIAN] ? USE_HESSIAN : lesser_use));
    context_set_timing(job->context, false, false);
    TRY(write_design(&bench));
    TRY(measure(&bench, report));
    TRY(report_cell(&bench, report));
    return report_ranks(job->context, report);
}

int command_bench(const starcell_settings *request, starcell_report *report)
{
    const unsigned options = OPTION_BIT(OPTION_TRACE) | OPTION_BIT(OPTION_PARTS) | OPTION_BIT(OPTION_RUNS) |
                             OPTION_BIT(OPTION_WRITE_CELL) | OPTION_BIT(OPTION_POROUS);
    return job_run((struct command){"bench", options, run_bench}, request, NULL, report);
}
