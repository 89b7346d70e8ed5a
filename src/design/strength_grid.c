#include "design/strength_grid.h"

#include "base/text.h"
#include "physics/matrix.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/copy.h"

#include <stdlib.h>

/* Along an axis of a map, in 2D and 3D; a picture shows no more. */
static const int MOST_MAP_POINTS[] = {2048, 256};

/* Solves as far as local values need, which converge only as the root of the moduli's error. */
static int solve_locally(struct model *model, const struct field *design, struct evaluation *value)
{
    const struct solver_options *solver = &model->options.problem.solver;
    double tolerance = solver->tolerance;
    /* A residual alone ends the solves of a very soft cell too early. */
    if (isnan(solver->tensor_tolerance)) {
        TRY(model_evaluate(model, design, SOLVE_FOR_MODULI, value));
        tolerance /= value->solves.caution;
    }
    return model_evaluate(model, design, tolerance, value);
}

/* Otherwise the load rests on a void that stands for empty space, or on nothing. */
static bool carries(const struct material *material, const struct evaluation *value, const double stress[MAX_STRAINS])
{
    const double void_like = 10, least_void = 1e-10, share = 1e-3;
    const int size = strain_count(material->dim);
    if (!material_has_pores(material, ELASTICITY))
        return true;
    const double least = fmax(void_like * material_void_share(material, ELASTICITY, least_void), value->least_resolved);
    const struct voigt_matrix held =
        matrix_without_soft_modes(size, &value->stiffness, least * material->young_modulus);
    const struct local_load load = load_of_stress(material->dim, &held, stress);
    double given = 0, missing = 0;
    for (int a = 0; a < size; a++) {
        double found = 0;
        for (int b = 0; b < size; b++)
            found += held.at[a][b] * load.strain[b];
        given = hypot(given, stress[a]);
        missing = hypot(missing, found - stress[a]);
    }
    return missing < share * given;
}

static int find_phase_peaks(struct load_strength *found, const struct stress_survey *survey,
                            const struct evaluation *value)
{
    const struct phases *phases = survey->cell->material->phases;
    found->by_phase = calloc((size_t)phases->count, sizeof *found->by_phase);
    TRY(ranks_agree(field_ranks(survey->centres), found->by_phase ? STARCELL_OK : fail_memory()));
    found->yield_factor = NAN;
    for (int p = 0; found->by_phase && p < phases->count; p++) {
        found->by_phase[p] = NO_PEAK;
        if (!phase_is_empty(&phases->at[p]) && value->shares.at[p] > 0)
            TRY(stress_survey_peak(survey, p, &found->by_phase[p]));
        found->yield_factor = fmin(found->yield_factor, phases->at[p].yield_strength / found->by_phase[p].von_mises);
    }
    return STARCELL_OK;
}

struct pooling {
    struct stress_map *map;
    const struct grid *grid;
};

/* Each of the map's voxels takes the largest value within it, so that it keeps the peak. */
static int pool_planes(void *values, int first, int count, void *closure)
{
    const struct pooling *pooling = closure;
    const int *from = pooling->grid->n, *to = pooling->map->grid.n;
    const float *value = values;
    for (size_t x = (size_t)first; x < (size_t)first + (size_t)count; x++)
        for (size_t y = 0; y < (size_t)from[1]; y++) {
            float *row = pooling->map->values + (x * to[0] / from[0] * to[1] + y * to[1] / from[1]) * to[2];
            for (size_t z = 0; z < (size_t)from[2]; z++, value++)
                row[z * to[2] / from[2]] = fmaxf(row[z * to[2] / from[2]], *value);
        }
    return STARCELL_OK;
}

static int take_map(struct stress_map *map, const struct stress_survey *survey)
{
    struct ranks *ranks = field_ranks(survey->surveyed);
    struct field *shown = NULL;
    map->grid = survey->grid;
    for (int axis = 0; axis < map->grid.dim; axis++)
        map->grid.n[axis] = (int)fmin(map->grid.n[axis], MOST_MAP_POINTS[map->grid.dim - 2]);
    free(map->values);
    map->values = ranks_self(ranks) == 0 ? calloc(grid_points(&map->grid), sizeof *map->values) : NULL;
    TRY(ranks_agree(ranks, map->values || ranks_self(ranks) > 0 ? STARCELL_OK : fail_memory()));
    TRY(field_create(&shown, field_context(survey->surveyed), field_tiling(survey->surveyed),
                     field_shape(survey->surveyed), IN_STAGING));
    int status = submit_copy(shown, survey->surveyed);
    if (status == STARCELL_OK)
        status = field_stream(shown, pool_planes, &(struct pooling){map, &survey->grid});
    field_destroy(shown);
    return status;
}

static int survey_loads(struct strength *strength, const struct strength_request *request,
                        const struct stress_survey *survey, const struct evaluation *value)
{
    const struct mean_stresses *stresses = &request->plan->target.loading.stresses;
    const struct material *material = survey->cell->material;
    for (int index = 0; index < stresses->count; index++) {
        struct load_strength *found = &strength->at[index];
        const struct local_load load = load_of_stress(material->dim, &value->stiffness, stresses->at[index]);
        found->kind = survey->smooth ? PEAK_SMOOTH : PEAK_OF_VOXELS;
        found->uncertainty = NAN;
        found->peak = NO_PEAK;
        found->yield_factor = 0;
        if (!carries(material, value, stresses->at[index]))
            continue;
        TRY(submit_stress_survey(survey, LOCAL_SOLID_VON_MISES, &load));
        TRY(stress_survey_peak(survey, NO_PHASE, &found->peak));
        found->yield_factor = material->yield_strength / found->peak.von_mises;
        if (material->phases)
            TRY(find_phase_peaks(found, survey, value));
    }
    const int worst = strength_worst_yield(strength);
    if (!request->maps || isnan(strength->at[worst].peak.von_mises))
        return STARCELL_OK;
    const struct local_load load = load_of_stress(material->dim, &value->stiffness, stresses->at[worst]);
    TRY(submit_stress_survey(survey, LOCAL_SOLID_VON_MISES, &load));
    return take_map(&strength->map, survey);
}

static int find_buckling(struct buckling *buckling, const struct grid_analysis *analysis, const struct model *model,
                         const struct evaluation *value, const double stress[MAX_STRAINS])
{
    const struct problem_options *options = &model->options.problem;
    const struct solved_cell cell = problem_solution(model->problem);
    if (!carries(cell.material, value, stress)) {
        *buckling = (struct buckling){.factor = NAN, .ceiling = NAN, .uncertainty = NAN};
        return STARCELL_OK;
    }
    const bool searches = analysis->buckling == BUCKLING_SEARCH || buckling->wave_count == 0;
    struct prestress prestress;
    int status = prestress_create(&prestress, &cell, &options->grid, &value->stiffness, stress);
    if (status == STARCELL_OK)
        status = (searches ? buckling_search : buckling_refine)(buckling, &prestress, options->solver.max_iterations);
    prestress_destroy(&prestress);
    return status;
}

int analyse_grid(struct strength *strength, const struct grid_analysis *analysis, struct model *model,
                 const struct field *design)
{
    const struct mean_stresses *stresses = &analysis->request->plan->target.loading.stresses;
    const struct solved_cell cell = problem_solution(model->problem);
    const struct grid *grid = &model->options.problem.grid;
    struct evaluation value;
    TRY(solve_locally(model, design, &value));
    solve_report_add(&strength->solves, &value.solves);
    strength->count = stresses->count;
    for (int load = 0; load < stresses->count && analysis->buckling != BUCKLING_NONE; load++) {
        strength->buckling_grid = *grid;
        TRY(find_buckling(&strength->at[load].buckling, analysis, model, &value, stresses->at[load]));
    }
    if (!analysis->peaks)
        return STARCELL_OK;
    struct stress_survey survey;
    strength->peak_grid = *grid;
    int status = stress_survey_create(&survey, &cell, grid, analysis->smooth);
    if (status == STARCELL_OK)
        status = survey_loads(strength, analysis->request, &survey, &value);
    stress_survey_destroy(&survey);
    return status;
}

int analyse_grid_allocate(const struct grid_analysis *analysis, const struct model *model)
{
    const struct solved_cell cell = problem_solution(model->problem);
    const struct grid *grid = &model->options.problem.grid;
    struct stress_survey survey;
    const int status = stress_survey_create(&survey, &cell, grid, analysis->smooth);
    stress_survey_destroy(&survey);
    return status == STARCELL_OK && analysis->buckling != BUCKLING_NONE ? buckling_allocate(&cell, grid) : status;
}
