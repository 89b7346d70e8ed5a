#include "commands/verdict.h"

#include "base/text.h"
#include "design/thresholded.h"
#include "objective/target.h"

#include <math.h>
#include <stdlib.h>

/* A minimum feature to suggest: this share of the shortest edge, but no fewer voxels than this. */
static const double FEATURE_SHARE = 0.03, FEATURE_VOXELS = 3;
static const double LEAST_SOLID_EXPONENT = 2;

static double tensor_error_of(const struct job *job, const struct evaluation *evaluation)
{
    return target_worst_error(&job->settings, &evaluation->stiffness, &evaluation->conductivity);
}

/* Load cases have no target tensor. Their misfit, as a share of an empty cell's, is the square of such an error. */
static double error_of(const struct job *job, const struct evaluation *evaluation)
{
    const double error = tensor_error_of(job, evaluation);
    if (settings_target_kind(&job->settings) != TARGET_LOAD_CASES)
        return error;
    const struct voigt_matrix empty = {0};
    return fmax(
        error, sqrt(misfit_value(job->misfit, &evaluation->stiffness, NULL) / misfit_value(job->misfit, &empty, NULL)));
}

static bool percolates_everywhere(const struct pieces *solid, int dim)
{
    return solid->percolates[0] && solid->percolates[1] && (dim == 2 || solid->percolates[2]);
}

static double suggested_feature(const struct grid *grid)
{
    double shortest = INFINITY, spacing = 0;
    for (int axis = 0; axis < grid->dim; axis++) {
        shortest = fmin(shortest, grid->length[axis]);
        spacing = fmax(spacing, grid_spacing(grid, axis));
    }
    return fmax(FEATURE_SHARE * shortest, FEATURE_VOXELS * spacing);
}

static void advise_on_limits(struct text *advice, const struct settings *settings)
{
    const char *const keys[] = {"constraints.volume_fraction", "constraints.symmetry", "constraints.solid",
                                "constraints.void", "constraints.open_pores"};
    int named = 0;
    for (size_t k = 0; k < sizeof keys / sizeof keys[0]; k++)
        if (!settings_at_default(settings, keys[k]))
            text_add(advice, "%s%s", named++ ? ", " : " The target may be out of reach under ", keys[k]);
    if (named > 0)
        text_add(advice, ".");
}

static void advise_on_method(struct text *advice, const struct job *job, const struct optimize_result *result)
{
    const struct settings *settings = &job->settings;
    if (settings_black_and_white(settings) && settings->material.simp_exponent < LEAST_SOLID_EXPONENT) {
        text_add(advice,
                 " With material.simp_exponent at %g, grey is as good as solid and void; leave it at its default.",
                 settings->material.simp_exponent);
        return;
    }
    if (settings_black_and_white(settings)) {
        text_add(advice, " Try another initial_density.seed, or a finer grid with a smaller "
                         "constraints.minimum_feature.");
        advise_on_limits(advice, settings);
        return;
    }
    text_add(advice,
             " Set constraints.minimum_feature, to %.2g say: the run then designs the 0/1 cell itself, in one piece.",
             suggested_feature(&job->grid));
    const double grey_error = error_of(job, &result->evaluation);
    if (!(grey_error > settings->target.tolerance))
        return;
    text_add(advice, " The grey design misses the target too, by %.3g %%", 100 * grey_error);
    if (settings->regularization.weight > 0)
        text_add(advice, "; for that, lower regularization.weight (%g)", settings->regularization.weight);
    text_add(advice, ".");
    advise_on_limits(advice, settings);
}

/* null if there is nothing to mend. */
static json_t *advise(const struct job *job, const struct optimize_result *result, const struct thresholded *cell)
{
    const bool misses = error_of(job, &cell->evaluation) > job->settings.target.tolerance;
    if (!cell->solved)
        return json_string("The solves for the 0/1 cell did not finish; raise inner_solver.max_iterations.");
    if (!misses && cell->solid.count == 1 && percolates_everywhere(&cell->solid, job->grid.dim))
        return json_null();
    struct text advice = {0};
    if (result->status == OPTIMIZE_INTERRUPTED || result->status == OPTIMIZE_ITERATION_LIMIT)
        text_add(&advice, " The run is unfinished; its restart control goes on from here.");
    if (result->status == OPTIMIZE_ITERATION_LIMIT)
        text_add(&advice, " A higher optimizer.max_iterations (now %d) gives each stage more steps.",
                 job->settings.optimizer.max_iterations);
    if (misses && job->out_of_reach)
        text_add(&advice,
                 " No cell reaches this target: the note before the first step names the bound, and what to change.");
    else
        advise_on_method(&advice, job, result);
    char *sentences = NULL;
    json_t *string = text_finish(&advice, &sentences) == STARCELL_OK ? json_string(sentences + 1) : NULL;
    free(sentences);
    return string;
}

static json_t *shape_members(int dim, const struct thresholded *cell)
{
    json_t *percolates = json_array();
    for (int axis = 0; axis < dim; axis++)
        percolates = report_append(percolates, json_boolean(cell->solid.percolates[axis]));
    return json_pack("{sI sI so sb so}", "pieces", (json_int_t)cell->solid.count, "cavities",
                     (json_int_t)cell->voids.closed, "percolates", percolates, "is_design", cell->is_design, "residual",
                     report_real(cell->evaluation.solves.relative_residual));
}

static json_t *merge(json_t *object, json_t *members)
{
    if (json_object_update_new(object, members) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *cell_members(const struct job *job, const struct thresholded *cell)
{
    json_t *members = merge(summary_cell(&job->settings, &cell->evaluation), shape_members(job->grid.dim, cell));
    members = merge(members, summary_comparison(&job->settings, &cell->evaluation));
    members = report_put(members, "worst_error", report_real(error_of(job, &cell->evaluation)));
    return cell->solved ? members : report_put(members, "stiffness", json_null());
}

/* null if the target is no tensor. */
static json_t *meets_target(const struct job *job, const struct optimize_result *result, const struct thresholded *cell)
{
    if (isnan(tensor_error_of(job, &result->evaluation)))
        return json_null();
    return json_boolean(error_of(job, &cell->evaluation) <= job->settings.target.tolerance);
}

int verdict_add(const struct job *job, struct optimize_result *result, starcell_report *report)
{
    struct thresholded cell;
    TRY(thresholded_examine(&cell, &job->settings, &job->grid, job->design, &result->evaluation));
    result->costs.cg_iterations += cell.cg_iterations;
    if (job->settings.constraints.open_pores && cell.voids.closed > 0)
        notice("the 0/1 cell keeps %ld closed cavities in spite of constraints.open_pores", cell.voids.closed);
    return report_add(report, json_pack("{so so sf so}", "thresholded", cell_members(job, &cell), "target_met",
                                        meets_target(job, result, &cell), "target_tolerance",
                                        job->settings.target.tolerance, "advice", advise(job, result, &cell)));
}
