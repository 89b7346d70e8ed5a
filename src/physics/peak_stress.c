#include "physics/peak_stress.h"

#include "codelets/strength/peak.h"

static const double PERCENTILE = 0.99;
/* By this share the voxels of an evenly stressed surface may exceed its fit. */
static const double SURFACE_NOISE = 0.1;
/* Each narrows the percentile's interval by CENSUS_LEVELS, from that many times the peak. */
enum { PERCENTILE_PASSES = 5 };

int stress_survey_create(struct stress_survey *survey, const struct solved_cell *cell, const struct grid *grid,
                         bool smooth)
{
    *survey = (struct stress_survey){.cell = cell, .grid = *grid, .smooth = smooth};
    TRY(field_create_like(&survey->centres, cell->input, 1, PRECISION_SINGLE));
    TRY(field_create_like(&survey->surveyed, cell->input, 1, PRECISION_SINGLE));
    return reduction_create(&survey->census, cell->input, CENSUS_SUMS, CENSUS_MAXIMA);
}

void stress_survey_destroy(struct stress_survey *survey)
{
    reduction_destroy(&survey->census);
    field_destroy(survey->surveyed);
    field_destroy(survey->centres);
}

int submit_stress_survey(const struct stress_survey *survey, enum local_quantity quantity,
                         const struct local_load *load)
{
    TRY(submit_local_field(survey->centres, survey->cell, quantity, load));
    return submit_surface_stress(survey->surveyed, survey->centres, survey->cell->input,
                                 (struct surface_arguments){survey->grid.dim, survey->smooth});
}

static int count(const struct stress_survey *survey, const struct field *values, struct census_arguments census,
                 double sums[CENSUS_SUMS])
{
    TRY(submit_stress_census(&survey->census, values, survey->cell->input, census));
    TRY(submit_reduction(&survey->census));
    return reduction_read(&survey->census, sums);
}

int stress_survey_largest(const struct stress_survey *survey, int phase, double *largest)
{
    double sums[CENSUS_SUMS];
    TRY(count(survey, survey->surveyed, (struct census_arguments){.phase = phase}, sums));
    *largest = sums[CENSUS_LAST] > 0 ? sums[CENSUS_LARGEST] : NAN;
    return STARCELL_OK;
}

static int locate(const struct stress_survey *survey, int phase, struct peak *peak)
{
    double sums[CENSUS_SUMS];
    TRY(count(survey, survey->surveyed, (struct census_arguments){.phase = phase, .low = peak->von_mises}, sums));
    size_t voxel = (size_t)sums[CENSUS_LAST] - 1;
    for (int axis = survey->grid.dim - 1; axis >= 0; axis--) {
        const size_t points = (size_t)survey->grid.n[axis];
        peak->location[axis] = ((double)(voxel % points) + 0.5) * grid_spacing(&survey->grid, axis);
        voxel /= points;
    }
    return STARCELL_OK;
}

/* The upper end of its last interval. */
static int find_percentile(const struct stress_survey *survey, int phase, struct peak *peak)
{
    struct census_arguments census = {.phase = phase, .step = CENSUS_LEVELS * peak->von_mises};
    double allowed = 0;
    for (int pass = 0; pass < PERCENTILE_PASSES; pass++) {
        double above[CENSUS_SUMS];
        census.step /= CENSUS_LEVELS;
        TRY(count(survey, survey->centres, census, above));
        if (pass == 0)
            allowed = (1 - PERCENTILE) * above[0];
        for (int level = 1; level < CENSUS_LEVELS && above[level] > allowed; level++)
            census.low += census.step;
    }
    peak->is_unresolved = census.low > (1 + SURFACE_NOISE) * peak->von_mises;
    peak->von_mises = peak->is_unresolved ? census.low + census.step : peak->von_mises;
    peak->percentile = fmin(census.low + census.step, peak->von_mises);
    return STARCELL_OK;
}

int stress_survey_peak(const struct stress_survey *survey, int phase, struct peak *peak)
{
    *peak = NO_PEAK;
    TRY(stress_survey_largest(survey, phase, &peak->von_mises));
    if (isnan(peak->von_mises))
        return STARCELL_OK;
    TRY(locate(survey, phase, peak));
    return find_percentile(survey, phase, peak);
}
