#include "design/goal.h"

#include <math.h>

/* Errors, in units of the target's tolerance or of USUAL_TOLERANCE if that is less. */
static const double GOOD_ERROR = 0.3;
static const double EXCELLENT_ERROR = 0.08;
static const double USUAL_TOLERANCE = 0.05;
/* The misfit of a maximised property is its shortfall from a bound. */
static const double GOOD_SHORTFALL = 0.025;
static const double LEAST_GAIN = 1e-3;
static const double LEAST_SHARE = 0.002;

static double aim(const struct target *target, double error)
{
    return error * fmin(target->tolerance, USUAL_TOLERANCE);
}

static int case_count(const struct target *target)
{
    const int dim = target->dim, listed = target->load_cases.count;
    const int elastic = listed > 0 ? listed : strain_count(dim);
    return (target_concerns(target, ELASTICITY) ? elastic : 0) + (target_concerns(target, CONDUCTION) ? dim : 0);
}

enum grade goal_grade(const struct target *target, const struct evaluation *value)
{
    if (!maximum_conditions(&target->maximum, value->tensors).met)
        return GRADE_MISSED;
    if (target->maximum.quantity != MAXIMIZE_NOTHING)
        return value->misfit <= GOOD_SHORTFALL ? GRADE_GOOD : GRADE_TOLERABLE;
    /* The misfit also watches the soft directions, which the error of the whole tensor hardly sees. */
    const double by_case = sqrt(value->misfit / case_count(target));
    const double of_tensor = target_worst_error(target, value->tensors);
    const double error = fmax(by_case, of_tensor);
    if (error <= aim(target, GOOD_ERROR))
        return error <= aim(target, EXCELLENT_ERROR) ? GRADE_EXCELLENT : GRADE_GOOD;
    return (isnan(of_tensor) ? by_case : of_tensor) <= target->tolerance ? GRADE_TOLERABLE : GRADE_MISSED;
}

double goal_least_fall(const struct target *target, double objective)
{
    if (target->maximum.quantity != MAXIMIZE_NOTHING)
        return LEAST_GAIN;
    return LEAST_SHARE * objective + pow(aim(target, EXCELLENT_ERROR), 2);
}
