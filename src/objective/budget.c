#include "objective/budget.h"

#include "base/error.h"
#include "runtime/context.h"
#include "runtime/machine/ranks.h"

#include <math.h>
#include <stdlib.h>

enum {
    MIN_SLAB_POINTS = 1 << 16,      /* below this, a slab's tasks cost more than another worker gains */
    ONE_LANE_ABOVE_POINTS = 1 << 25 /* on one GPU, waiting for a solve's scalars is then negligible */
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static bool solves_as_cube(struct context *context, const struct settings *settings, const struct grid *grid)
{
    bool cubic = settings->constraints.symmetry == SYMMETRY_CUBIC && ranks_count(context_ranks(context)) == 1;
    for (int axis = 1; axis < grid->dim; axis++)
        cubic = cubic && grid->n[axis] == grid->n[0] && grid->length[axis] == grid->length[0];
    return cubic;
}

static int wanted_lanes(struct context *context, const struct grid *grid, bool cubic)
{
    if (context_has_gpu(context))
        return ranks_count(context_ranks(context)) == 1 && grid_points(grid) > ONE_LANE_ABOVE_POINTS ? 1 : 2;
    /* Further solves fill the time that the first one's halos take. */
    const int workers = context_cpu_workers(context);
    return smaller(cubic ? CUBIC_SOLVES : strain_count(grid->dim),
                   workers == 1 && ranks_count(context_ranks(context)) > 1 ? 3 : workers);
}

static int wanted_slabs(struct context *context, const struct settings *settings, const struct grid *grid)
{
    if (settings->compute.tiles != SETTINGS_AUTOMATIC)
        return settings->compute.tiles;
    if (context_has_gpu(context))
        return 1;
    const size_t useful =
        grid_points(grid) / (size_t)tiling_busy_ranks(context_ranks(context), grid->n[0]) / MIN_SLAB_POINTS;
    const int workers = context_cpu_workers(context);
    return useful < (size_t)workers ? (int)useful : workers;
}

/* The float64 voxel fields of problem.c, derivatives.c and voxel_map.c. */
static struct memory_amount field_bytes_per_voxel(struct context *context, const struct settings *settings,
                                                  const struct grid *grid, enum problem_use use)
{
    const int staging = context_has_gpu(context) ? 1 + (use != USE_STIFFNESS) : 0;
    if (use == USE_VOXELS) /* with the caller's map and two fields of its own */
        return (struct memory_amount){sizeof(double) * (double)staging, sizeof(double) * (double)(staging + 6)};
    const int always = 2 + (settings->discretization.density == DESIGN_NODAL);
    const int derivatives = use == USE_STIFFNESS ? 0 : use == USE_GRADIENT ? 3 : 5 + strain_count(grid->dim);
    return (struct memory_amount){sizeof(double) * (double)(staging + (use != USE_STIFFNESS)),
                                  sizeof(double) * (double)(staging + always + derivatives)};
}

/* This rank's points, with the planes that it keeps of its neighbours and for them. */
static double own_points(struct context *context, const struct grid *grid)
{
    const int planes = tiling_share(context_ranks(context), grid->n[0]).count,
              halo = ranks_count(context_ranks(context)) > 1 && planes > 0 ? 4 : 0;
    return (double)grid_plane_points(grid) * (planes + halo);
}

struct cell_options budget_conduction_cell(const struct budget *budget)
{
    struct cell_options options = budget->cell;
    options.law = LAW_CONDUCTION;
    options.concurrent_solves = 1;
    options.cubic = false;
    return options;
}

static double cell_bytes_per_voxel(const struct cell_options *options)
{
    const int dim = options->grid.dim, solves = options->concurrent_solves;
    const int states = options->law == LAW_CONDUCTION ? 1 : strain_count(dim);
    const double state = dim * (options->precision == PRECISION_SINGLE ? 4 : 8), levels = dim == 3 ? 8.0 / 7 : 4.0 / 3;
    return (states + (options->changes ? 2 * solves : 0)) * state + 8 * levels + solves * dim * 4 * (2 + 3 * levels);
}

static int fit_lanes(struct context *context, struct budget *budget, struct memory_amount fields)
{
    const int wanted = budget->cell.concurrent_solves;
    const double points = own_points(context, &budget->cell.grid);
    const struct cell_options conduction = budget_conduction_cell(budget);
    if (budget->conducts)
        fields.device_bytes += cell_bytes_per_voxel(&conduction);
    int status = STARCELL_OK;
    do {
        const double cell = cell_bytes_per_voxel(&budget->cell);
        status = context_check_memory(
            context, (struct memory_amount){points * fields.host_bytes, points * (fields.device_bytes + cell)});
    } while (status == STARCELL_ERR_RESOURCES && --budget->cell.concurrent_solves > 0);
    if (status == STARCELL_OK && budget->cell.concurrent_solves < wanted)
        notice("memory allows %d of the %d solves that could run at once", budget->cell.concurrent_solves, wanted);
    return status;
}

int budget_choose(struct budget *budget, struct context *context, const struct settings *settings,
                  const struct grid *grid, enum problem_use use, double host_fields)
{
    budget->slabs = wanted_slabs(context, settings, grid);
    budget->conducts = !isnan(settings_conductivity(settings));
    const bool cubic = solves_as_cube(context, settings, grid);
    budget->cell =
        (struct cell_options){.grid = *grid,
                              .element = settings->discretization.element,
                              .law = settings->material.plane == PLANE_STRESS ? LAW_PLANE_STRESS : LAW_ELASTIC,
                              .poisson_ratio = settings->material.poisson_ratio,
                              .precision = settings->compute.precision,
                              .max_iterations = settings->inner_solver.max_iterations,
                              .print_iterations = settings->inner_solver.print_iterations,
                              .concurrent_solves = wanted_lanes(context, grid, cubic),
                              .cubic = cubic,
                              .changes = use == USE_HESSIAN,
                              .keep_changes = settings->optimizer.trust_region.hessian_warm_start};
    struct memory_amount fields = field_bytes_per_voxel(context, settings, grid, use);
    fields.host_bytes += sizeof(double) * host_fields;
    return fit_lanes(context, budget, fields);
}
