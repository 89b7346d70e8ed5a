#include "design/goal.h"

#include "objective/stress_term.h"

#include <math.h>

/* Errors, in units of the target's tolerance or of USUAL_TOLERANCE if that is less. */
static const double GOOD_ERROR = 0.07;
static const double EXCELLENT_ERROR = 0.04;
static const double HIT_ERROR = 0.02;
/* A shaping stage needs no more than this, since the surface stage follows. */
static const double SHAPING_ERROR = 0.08;
static const double USUAL_TOLERANCE = 0.05;
/* The penalty on the peak stress holds a part a little off its target. */
static const double STRESS_ALLOWANCE = 1.4;
/* The misfit of a maximised property is its shortfall from a bound. */
static const double GOOD_SHORTFALL = 0.025;
/* Margins of the peak stress, as shares of the one that is aimed at. */
static const double GOOD_MARGIN = 0.1, EXCELLENT_MARGIN = 0.5, HIT_MARGIN = 0.75;
static const double LEAST_GAIN = 1e-3;
static const double LEAST_SHARE = 0.002;

static double aim(const struct target *target, double error)
{
    if (target->good_error > 0)
        return error / GOOD_ERROR * target->good_error;
    return error * fmin(target->tolerance, USUAL_TOLERANCE) * (target_concerns_stress(target) ? STRESS_ALLOWANCE : 1);
}

static int case_count(const struct target *target)
{
    const int dim = target->dim, listed = target->load_cases.count;
    const int elastic = listed > 0 ? listed : strain_count(dim);
    return (target_concerns(target, ELASTICITY) ? elastic : 0) + (target_concerns(target, CONDUCTION) ? dim : 0);
}

static double error_by_case(const struct target *target, const struct evaluation *value)
{
    return sqrt(value->misfit / case_count(target));
}

/* The misfit and the single moduli also watch the soft directions, which the error of the whole tensor hardly sees. */
static double weighted_error(const struct target *target, const struct evaluation *value, double modulus_weight)
{
    return fmax(fmax(error_by_case(target, value), target_worst_error(target, value->tensors)),
                modulus_weight * fabs(target_worst_modulus(target, value->tensors).error));
}

static double error_of(const struct target *target, const struct evaluation *value)
{
    return weighted_error(target, value, 0.5);
}

double goal_largest_error(const struct target *target, const struct evaluation *value)
{
    return weighted_error(target, value, 1);
}

static bool has_margin(const struct target *target, const struct evaluation *value, double share)
{
    return stress_margin(&target->loading, value->peak_stress) >= share * MARGIN_AIM;
}

bool goal_is_hit(const struct target *target, const struct evaluation *value)
{
    return target->maximum.quantity == MAXIMIZE_NOTHING && error_of(target, value) <= aim(target, HIT_ERROR) &&
           has_margin(target, value, HIT_MARGIN);
}

enum grade goal_grade(const struct target *target, const struct evaluation *value)
{
    if (!maximum_conditions(&target->maximum, value->tensors).met)
        return GRADE_MISSED;
    if (target->maximum.quantity != MAXIMIZE_NOTHING)
        return value->misfit <= GOOD_SHORTFALL && has_margin(target, value, GOOD_MARGIN) ? GRADE_GOOD : GRADE_TOLERABLE;
    const double error = error_of(target, value), of_tensor = target_worst_error(target, value->tensors);
    if (error <= aim(target, GOOD_ERROR) && has_margin(target, value, GOOD_MARGIN))
        return error <= aim(target, EXCELLENT_ERROR) && has_margin(target, value, EXCELLENT_MARGIN) ? GRADE_EXCELLENT
                                                                                                    : GRADE_GOOD;
    return (isnan(of_tensor) ? error_by_case(target, value) : of_tensor) <= target->tolerance ? GRADE_TOLERABLE
                                                                                              : GRADE_MISSED;
}

double goal_least_fall(const struct target *target, double objective, bool shaping)
{
    if (target->maximum.quantity != MAXIMIZE_NOTHING)
        return LEAST_GAIN;
    return LEAST_SHARE * objective + pow(aim(target, shaping ? SHAPING_ERROR : HIT_ERROR), 2);
}
