#include "design/goal.h"

#include "objective/target.h"

#include <math.h>

/* Errors, in units of target.tolerance or of USUAL_TOLERANCE if that is less. */
static const double GOOD_ERROR = 0.3;
static const double EXCELLENT_ERROR = 0.08;
static const double USUAL_TOLERANCE = 0.05;
/* The misfit of a maximised property is its shortfall from a bound. */
static const double GOOD_SHORTFALL = 0.025;
static const double LEAST_GAIN = 1e-3;
static const double LEAST_SHARE = 0.002;

static double aim(const struct settings *settings, double error)
{
    return error * fmin(settings->target.tolerance, USUAL_TOLERANCE);
}

static int case_count(const struct settings *settings)
{
    const int dim = settings->grid.nb_grid_pts.count, listed = settings->target.load_cases.count;
    const int elastic = listed > 0 ? listed : strain_count(dim);
    return (settings_elastic_target(settings) ? elastic : 0) + (settings_conduction_target(settings) ? dim : 0);
}

enum grade goal_grade(const struct settings *settings, const struct evaluation *value)
{
    if (settings_target_kind(settings) == TARGET_MAXIMIZE)
        return value->misfit <= GOOD_SHORTFALL ? GRADE_GOOD : GRADE_TOLERABLE;
    /* The misfit also watches the soft directions, which the error of the whole tensor hardly sees. */
    const double by_case = sqrt(value->misfit / case_count(settings));
    const double of_tensor = target_worst_error(settings, &value->stiffness, &value->conductivity);
    const double error = fmax(by_case, of_tensor);
    if (error <= aim(settings, GOOD_ERROR))
        return error <= aim(settings, EXCELLENT_ERROR) ? GRADE_EXCELLENT : GRADE_GOOD;
    return (isnan(of_tensor) ? by_case : of_tensor) <= settings->target.tolerance ? GRADE_TOLERABLE : GRADE_MISSED;
}

double goal_least_fall(const struct settings *settings, double objective)
{
    if (settings_target_kind(settings) == TARGET_MAXIMIZE)
        return LEAST_GAIN;
    return LEAST_SHARE * objective + pow(aim(settings, EXCELLENT_ERROR), 2);
}
