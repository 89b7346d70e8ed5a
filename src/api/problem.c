/* Problems on the caller's arrays. */
#include "api/arguments.h"
#include "base/c_locale.h"
#include "commands/inputs.h"
#include "commands/scan_options.h"
#include "geometry/pieces.h"
#include "runtime/field/borrowed.h"
#include "runtime/machine/forked.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/range.h"
#include "settings/resolve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct starcell_problem {
    struct job job;
    bool evaluated; /* since the design was set */
    int status;     /* STARCELL_ERR_RUNTIME once a call has returned it */
};

static int remember(starcell_problem *problem, int status)
{
    if (status == STARCELL_ERR_RUNTIME)
        problem->status = status;
    return status;
}

static int set_up(struct job *job, const starcell_settings *settings, enum starcell_use use)
{
    static const enum problem_use uses[] = {[STARCELL_USE_STIFFNESS] = USE_TENSORS,
                                            [STARCELL_USE_GRADIENT] = USE_GRADIENT,
                                            [STARCELL_USE_HESSIAN] = USE_HESSIAN};
    TRY(job_open(job, settings, "starcell_problem_create", OPTION_BIT(OPTION_TRACE) | SCAN_OPTIONS));
    if ((unsigned)use > STARCELL_USE_HESSIAN)
        return fail(STARCELL_ERR_ARGUMENT, "starcell_problem_create: use is %d; it must be a starcell_use", (int)use);
    TRY(ranks_agree(job->ranks, leave_out_strength(job)));
    TRY(ranks_agree(job->ranks, settle_initial_design(job)));
    plan_resolve(&job->plan, &job->settings, &job->grid);
    job->takes_any_gpu = true; /* the caller may pass device pointers */
    TRY(job_start_model(job, uses[use]));
    TRY(job_load_design(job));
    /* The caller may now destroy the settings and replace the file. */
    job->request = NULL;
    view_destroy(job->view);
    job->view = NULL;
    design_close(job->source);
    job->source = NULL;
    return STARCELL_OK;
}

int starcell_problem_create(starcell_problem **problem, const starcell_settings *settings, enum starcell_use use)
{
    USE_C_LOCALE();
    NOT_NULL(problem);
    *problem = NULL;
    starcell_problem *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory();
    const int status = remember(created, set_up(&created->job, settings, use));
    if (status == STARCELL_OK)
        *problem = created;
    else
        starcell_problem_destroy(created);
    return status;
}

void starcell_problem_destroy(starcell_problem *problem)
{
    USE_C_LOCALE();
    /* An inherited problem is the parent's to end. */
    if (!problem || forked_during(INHERITS_THREADS))
        return;
    job_close(&problem->job, problem->status);
    free(problem);
}

int starcell_problem_grid(const starcell_problem *problem, int *dimension, int points[3])
{
    NOT_NULL(problem);
    NOT_NULL(dimension);
    NOT_NULL(points);
    *dimension = problem->job.grid.dim;
    memcpy(points, problem->job.grid.n, sizeof problem->job.grid.n);
    return STARCELL_OK;
}

static struct tile own_share(const starcell_problem *problem)
{
    return tiling_share(problem->job.ranks, problem->job.grid.n[0]);
}

int starcell_problem_planes(const starcell_problem *problem, int *first, int *count)
{
    NOT_NULL(problem);
    NOT_NULL(first);
    NOT_NULL(count);
    *first = own_share(problem).first;
    *count = own_share(problem).count;
    return STARCELL_OK;
}

size_t starcell_problem_size(const starcell_problem *problem)
{
    return problem ? (size_t)own_share(problem).count * grid_plane_points(&problem->job.grid) : 0;
}

static int check_array(const starcell_problem *problem, const char *name, const void *values, size_t count)
{
    if (count != starcell_problem_size(problem))
        return fail(STARCELL_ERR_ARGUMENT, "the %s has %zu values; rank %d holds %zu of the grid of %s points", name,
                    count, ranks_self(problem->job.ranks), starcell_problem_size(problem),
                    grid_name(&problem->job.grid).text);
    if (!values && count > 0)
        return fail(STARCELL_ERR_ARGUMENT, "the %s is NULL", name);
    return STARCELL_OK;
}

static int check_input(const starcell_problem *problem, const double *values, size_t count, enum design_values kind)
{
    const bool density = kind == VALUES_DENSITY;
    const char *name = density ? "design" : "direction";
    TRY(check_array(problem, name, values, count));
    for (size_t i = 0; i < count; i++)
        if (density ? !(values[i] >= 0 && values[i] <= 1) : !isfinite(values[i]))
            return fail(STARCELL_ERR_ARGUMENT, "value %zu of the %s on rank %d is %.17g; it must be %s", i, name,
                        ranks_self(problem->job.ranks), values[i], density ? "in [0, 1]" : "finite");
    return STARCELL_OK;
}

static int check_derivative(const starcell_problem *problem, enum problem_use use)
{
    if (job_use(&problem->job) < use)
        return fail(STARCELL_ERR_ARGUMENT, "this derivative needs a problem created with %s",
                    use == USE_HESSIAN ? "STARCELL_USE_HESSIAN" : "STARCELL_USE_GRADIENT or STARCELL_USE_HESSIAN");
    if (!problem->evaluated)
        return fail(STARCELL_ERR_ARGUMENT, "the design has not been evaluated; call starcell_problem_evaluate first");
    return STARCELL_OK;
}

static int settle_tolerance(const starcell_problem *problem, double *tolerance)
{
    if (!(*tolerance >= 0 && *tolerance < 1))
        return fail(STARCELL_ERR_ARGUMENT, "the tolerance is %g; it must lie in (0, 1), or be 0 for the setting's",
                    *tolerance);
    const struct solver_options *solver = &problem->job.plan.solver;
    if (*tolerance == 0)
        *tolerance = job_use(&problem->job) == USE_TENSORS ? solver->tensor_tolerance : solver->tolerance;
    return STARCELL_OK;
}

/* A caller's array, of which one of the pointers is set. */
struct array {
    const double *from;
    double *to;
    int first_plane;
    size_t plane_values;
};

static int copy_slab(void *values, int first, int count, void *closure)
{
    const struct array *array = closure;
    const size_t offset = (size_t)(first - array->first_plane) * array->plane_values;
    const size_t bytes = (size_t)count * array->plane_values * sizeof(double);
    if (array->to)
        memcpy(array->to + offset, values, bytes);
    else
        memcpy(values, array->from + offset, bytes);
    return STARCELL_OK;
}

static int copy_in(const starcell_problem *problem, struct field *field, const double *values)
{
    struct array array = {values, NULL, own_share(problem).first, grid_plane_points(&problem->job.grid)};
    return field_visit(field, ACCESS_WRITE, copy_slab, &array);
}

static int copy_out(const starcell_problem *problem, double *values, const struct field *field)
{
    struct array array = {NULL, NULL, own_share(problem).first, grid_plane_points(&problem->job.grid)};
    array.to = values;
    return field_visit(field, ACCESS_READ, copy_slab, &array);
}

int starcell_problem_set_design(starcell_problem *problem, const double *design, size_t count)
{
    USE_C_LOCALE();
    NOT_NULL(problem);
    TRY(forked_refuse(INHERITS_THREADS));
    TRY(ranks_agree(problem->job.ranks, check_input(problem, design, count, VALUES_DENSITY)));
    problem->evaluated = false;
    return remember(problem, copy_in(problem, problem->job.design, design));
}

int starcell_problem_get_design(starcell_problem *problem, double *design, size_t count)
{
    USE_C_LOCALE();
    NOT_NULL(problem);
    TRY(forked_refuse(INHERITS_THREADS));
    TRY(ranks_agree(problem->job.ranks, check_array(problem, "design", design, count)));
    return remember(problem, copy_out(problem, design, problem->job.design));
}

/* `solid` is as for job_homogenize. */
static int evaluate(starcell_problem *problem, double tolerance, const struct pieces *solid, starcell_report *report)
{
    struct job *job = &problem->job;
    struct evaluation evaluation;
    problem->evaluated = false;
    job->start = meter_now(job->context);
    TRY(isnan(tolerance) ? job_homogenize(job, solid, &evaluation) : job_evaluate(job, tolerance, &evaluation));
    problem->evaluated = true;
    TRY(job_report_design(job, &evaluation, report));
    if (job_use(job) == USE_TENSORS)
        TRY(report_add(report, summary_anisotropy(&job->plan.material, &evaluation)));
    return job_report_costs(job, evaluation.solves.cg_iterations, report);
}

int starcell_problem_evaluate(starcell_problem *problem, double tolerance, starcell_report **report)
{
    USE_C_LOCALE();
    if (report)
        *report = NULL;
    NOT_NULL(problem);
    TRY(forked_refuse(INHERITS_THREADS));
    TRY(ranks_agree(problem->job.ranks, settle_tolerance(problem, &tolerance)));
    starcell_report *filled = report_create();
    return report_hand_out(remember(problem, evaluate(problem, tolerance, NULL, filled)), filled, report);
}

static int check_device_array(const starcell_problem *problem, const void *design, enum starcell_real type,
                              size_t count)
{
    if (job_use(&problem->job) != USE_TENSORS)
        return fail(STARCELL_ERR_ARGUMENT, "a design on the GPU needs a problem created with STARCELL_USE_STIFFNESS");
    if ((unsigned)type > STARCELL_FLOAT32)
        return fail(STARCELL_ERR_ARGUMENT, "the type is %d; it must be a starcell_real", (int)type);
    TRY(check_array(problem, "design", design, count));
    if (!context_has_gpu(problem->job.context))
        return fail(STARCELL_ERR_RESOURCES, "this problem has no GPU: the build or the machine lacks one, or "
                                            "compute.device is \"cpu\". Use starcell_problem_set_design");
    return STARCELL_OK;
}

static int evaluate_borrowed(starcell_problem *problem, struct field *design, double tolerance, starcell_report *report)
{
    double outside = 0;
    TRY(field_count_out_of_range(design, &outside));
    if (outside > 0)
        return fail(STARCELL_ERR_ARGUMENT, "%.0f values of the design on the GPU are not in [0, 1]", outside);
    struct field *own = problem->job.design;
    problem->job.design = design;
    /* Only the host can count pieces, so no axis is known to be cut. */
    const int status = evaluate(problem, tolerance, &(struct pieces){.percolates = {true, true, true}}, report);
    problem->job.design = own;
    return status;
}

int starcell_problem_homogenize_device(starcell_problem *problem, const void *design, enum starcell_real type,
                                       size_t count, double tolerance, starcell_report **report)
{
    USE_C_LOCALE();
    if (report)
        *report = NULL;
    NOT_NULL(problem);
    TRY(forked_refuse(INHERITS_THREADS));
    TRY(ranks_agree(problem->job.ranks, settle_tolerance(problem, &tolerance)));
    TRY(ranks_agree(problem->job.ranks, check_device_array(problem, design, type, count)));
    const enum precision precision = type == STARCELL_FLOAT32 ? PRECISION_SINGLE : PRECISION_DOUBLE;
    struct field *borrowed = NULL;
    TRY(remember(problem,
                 field_borrow(&borrowed, problem->job.context, grid_shape(&problem->job.grid, 1, precision), design)));
    starcell_report *filled = report_create();
    const int status = remember(problem, evaluate_borrowed(problem, borrowed, tolerance, filled));
    /* After such a failure its tasks may wait for ever for another rank. */
    if (status != STARCELL_ERR_RUNTIME || ranks_count(problem->job.ranks) == 1)
        field_destroy(borrowed);
    return report_hand_out(status, filled, report);
}

static int form_gradient(starcell_problem *problem, double *gradient, size_t count)
{
    TRY(check_derivative(problem, USE_GRADIENT));
    TRY(ranks_agree(problem->job.ranks, check_array(problem, "gradient", gradient, count)));
    TRY(model_gradient(problem->job.model, problem->job.derivative));
    return copy_out(problem, gradient, problem->job.derivative);
}

int starcell_problem_gradient(starcell_problem *problem, double *gradient, size_t count)
{
    USE_C_LOCALE();
    NOT_NULL(problem);
    TRY(forked_refuse(INHERITS_THREADS));
    return remember(problem, form_gradient(problem, gradient, count));
}

static int form_product(starcell_problem *problem, double tolerance, const double *direction, double *product,
                        size_t count)
{
    TRY(check_derivative(problem, USE_HESSIAN));
    TRY(ranks_agree(problem->job.ranks, settle_tolerance(problem, &tolerance)));
    TRY(ranks_agree(problem->job.ranks, check_input(problem, direction, count, VALUES_FINITE)));
    TRY(ranks_agree(problem->job.ranks, check_array(problem, "product", product, count)));
    TRY(copy_in(problem, problem->job.direction, direction));
    struct solve_report solves;
    TRY(job_hessian_product(&problem->job, tolerance, &solves));
    return copy_out(problem, product, problem->job.derivative);
}

int starcell_problem_hessian_product(starcell_problem *problem, double tolerance, const double *direction,
                                     double *product, size_t count)
{
    USE_C_LOCALE();
    NOT_NULL(problem);
    TRY(forked_refuse(INHERITS_THREADS));
    return remember(problem, form_product(problem, tolerance, direction, product, count));
}
