#include "objective/concurrency.h"

#include "base/error.h"
#include "runtime/context.h"

#include <stdio.h>

enum {
    MIN_SLAB_POINTS = 1 << 16,       /* below this, a slab's tasks cost more than another worker gains */
    ONE_SOLVE_ABOVE_POINTS = 1 << 25 /* on one GPU, waiting for a solve's scalars is then negligible */
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

bool problem_solves_as_cube(const struct context *context, const struct problem_options *options)
{
    const struct grid *grid = &options->grid;
    bool cubic = options->solver.cubic && ranks_count(context_ranks(context)) == 1;
    for (int axis = 1; axis < grid->dim; axis++)
        cubic = cubic && grid->n[axis] == grid->n[0] && grid->length[axis] == grid->length[0];
    return cubic;
}

bool problem_can_fold(const struct context *context, const struct problem_options *options)
{
    const struct grid *grid = &options->grid;
    /* On a GPU the transfers between levels reach only as far as the next slab, which needs this many planes. */
    const int fewest_planes = context_has_gpu(context) ? 3 : 0;
    const int slabs = ranks_count(context_ranks(context)) * (options->solver.tiles > 0 ? options->solver.tiles : 1);
    /* The tetrahedra of p1 are not each other's mirror images. */
    bool can = options->solver.element == ELEMENT_Q1 && grid->n[0] / 2 + 1 >= fewest_planes * slabs;
    for (int axis = 0; axis < grid->dim; axis++)
        can = can && grid->n[axis] % 2 == 0;
    /* The stress under a mix of shear and normal loads has no mirror planes. */
    const struct mean_stresses *loads = options->use > USE_TENSORS && target_concerns_stress(options->target)
                                            ? &options->target->loading.stresses
                                            : NULL;
    for (int load = 0; loads && load < loads->count; load++)
        for (int a = grid->dim; a < strain_count(grid->dim); a++)
            can = can && loads->at[load][a] == 0;
    return can;
}

static int useful_solves(const struct context *context, const struct problem_options *options)
{
    const bool alone = ranks_count(context_ranks(context)) == 1;
    if (context_has_gpu(context))
        return alone && grid_points(&options->grid) > ONE_SOLVE_ABOVE_POINTS ? 1 : 2;
    /* Further solves fill the time that the first one's halos take. */
    const int workers = context_cpu_workers(context);
    return smaller(problem_solves_as_cube(context, options) ? CUBIC_SOLVES : strain_count(options->grid.dim),
                   workers == 1 && !alone ? 3 : workers);
}

int problem_concurrent_solves(const struct context *context, const struct problem_options *options)
{
    return smaller(useful_solves(context, options), options->most_solves > 0 ? options->most_solves : MAX_STRAINS);
}

int problem_slabs(const struct context *context, const struct problem_options *options)
{
    if (options->solver.tiles > 0)
        return options->solver.tiles;
    if (context_has_gpu(context))
        return 1;
    const size_t busy_ranks = (size_t)tiling_busy_ranks(context_ranks(context), options->grid.n[0]);
    const size_t useful = grid_points(&options->grid) / busy_ranks / MIN_SLAB_POINTS;
    const int workers = context_cpu_workers(context);
    return useful < (size_t)workers ? (int)useful : workers;
}

/* It trades the device's memory for the host's. StarPU hands freed room back only to its own process, so ranks that
 * share a GPU could starve each other. */
static bool parking_helps(struct context *context, struct memory_amount need)
{
    return context_has_private_device_memory(context) &&
           context_check_memory(context, (struct memory_amount){0, need.device_bytes}) == STARCELL_ERR_RESOURCES;
}

/* After `need` has been refused. That refusal names the cause, so it is the one to report. */
static int fit_by_parking(struct context *context, struct problem_options *options, int (*allocate)(void *closure),
                          void *closure, struct memory_amount need)
{
    char refusal[ERROR_MESSAGE_SIZE];
    snprintf(refusal, sizeof refusal, "%s", error_message());
    if (!parking_helps(context, need))
        return fail(STARCELL_ERR_RESOURCES, "%s", refusal);
    options->parks_states = true;
    const int status = context_check_need(context, allocate, closure, &need);
    const double gibibyte = 1 << 30;
    if (status == STARCELL_ERR_RESOURCES)
        return fail(status,
                    "%s. With the solved load cases on the host, a rank would need %.2f GiB of the GPU and %.2f GiB of "
                    "the host, and that does not fit either",
                    refusal, need.device_bytes / gibibyte, need.host_bytes / gibibyte);
    if (status == STARCELL_OK)
        notice(
            "the GPU has no room for all load cases at once; those that are solved wait on the host, which is slower");
    return status;
}

int problem_fit_memory(struct context *context, struct problem_options *options, int (*allocate)(void *closure),
                       void *closure)
{
    const int wanted = problem_concurrent_solves(context, options);
    struct memory_amount need = {0};
    int solves = wanted, status = context_check_need(context, allocate, closure, &need);
    while (status == STARCELL_ERR_RESOURCES && solves > 1) {
        options->most_solves = --solves;
        status = context_check_need(context, allocate, closure, &need);
    }
    if (status == STARCELL_ERR_RESOURCES && options->use == USE_TENSORS)
        return fit_by_parking(context, options, allocate, closure, need);
    if (status == STARCELL_OK && solves < wanted)
        notice("memory allows %d of the %d solves that could run at once", solves, wanted);
    return status;
}
