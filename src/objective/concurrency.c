#include "objective/concurrency.h"

#include "base/error.h"
#include "runtime/context.h"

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

int problem_fit_memory(struct context *context, struct problem_options *options, int (*allocate)(void *closure),
                       void *closure)
{
    const int wanted = problem_concurrent_solves(context, options);
    for (int solves = wanted;; options->most_solves = --solves) {
        struct memory_amount need;
        TRY(context_dry_run(context, allocate, closure, &need));
        const int status = context_check_memory(context, need);
        if (status == STARCELL_OK && solves < wanted)
            notice("memory allows %d of the %d solves that could run at once", solves, wanted);
        if (status != STARCELL_ERR_RESOURCES || solves == 1)
            return status;
    }
}
