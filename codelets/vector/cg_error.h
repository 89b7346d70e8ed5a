/* The error that CG has left, from its own scalars, for both back ends. A step lowers the error's energy e' K e by its
 * gain alpha r.z, so that energy is the sum of all gains to come. They are extrapolated from those of the past. */
#ifndef STARCELL_CODELETS_VECTOR_CG_ERROR_H
#define STARCELL_CODELETS_VECTOR_CG_ERROR_H

#include "base/inline.h"

#include <math.h>
#include <stdbool.h>

enum { GAIN_BINS = 32, FEWEST_GAINS = 3, EARLY_ITERATIONS = 10 };

/* Zeroed, it has seen no iteration. */
struct cg_history {
    int iterations, doublings; /* a bin holds the gains of 2^doublings iterations */
    double gained;
    double error, rate; /* from FEWEST_GAINS on: the estimate, and the factor by which an iteration lowers it */
    double bins[GAIN_BINS];
};

/* The error may be `absolute`, or the share `relative` of an energy that was `start` when the history began. */
struct energy_goal {
    double absolute, relative, start;
    bool thorough; /* its first iterations aim far lower, since a quick solve gains digits cheaply */
};

STARCELL_INLINE double allowed_error(struct energy_goal goal, const struct cg_history *history)
{
    return fmax(goal.absolute, goal.relative * (goal.start - history->gained));
}

STARCELL_INLINE bool is_accurate(struct energy_goal goal, const struct cg_history *history)
{
    const double share = goal.thorough && history->iterations < EARLY_ITERATIONS ? 1e-4 : 1;
    return history->iterations >= FEWEST_GAINS && history->error < share * allowed_error(goal, history);
}

struct gain_trend {
    double recent, ratio; /* the gains of the last `window` bins, and those over the ones before */
};

STARCELL_INLINE struct gain_trend gain_trend_of(const struct cg_history *history, int bins, int window)
{
    double recent = 0, earlier = 0;
    for (int k = 1; k <= window; k++) {
        recent += history->bins[bins - k];
        earlier += history->bins[bins - window - k];
    }
    const struct gain_trend trend = {recent, fmin(recent / earlier, 0.99)};
    return trend;
}

/* Convergence tends to slow down, so the sum of the geometric series is doubled. */
STARCELL_INLINE double gains_to_come(struct gain_trend trend)
{
    return 2 * trend.recent * trend.ratio / (1 - trend.ratio);
}

/* The trend is that of the last quarter of the iterations, or of the last tenth if that is worse. A long solve comes to
 * rest now and then, so it is taken to have no less to come than its last quarter gained. */
STARCELL_INLINE void extrapolate_gains(struct cg_history *history, int bins)
{
    const double long_solve = 80;
    const int quarter = bins < 4 ? 1 : bins / 4, tenth = bins < 10 ? 1 : bins / 10;
    const struct gain_trend trend = gain_trend_of(history, bins, quarter);
    history->error = fmax(fmax(gains_to_come(trend), gains_to_come(gain_trend_of(history, bins, tenth))),
                          fmin(1.0, history->iterations / long_solve) * trend.recent);
    history->rate = pow(trend.ratio, 1.0 / (quarter << history->doublings));
}

STARCELL_INLINE void record_gain(struct cg_history *history, double gain)
{
    history->gained += gain;
    history->bins[history->iterations++ >> history->doublings] += gain;
    const int bins = history->iterations >> history->doublings;
    if (history->iterations >= FEWEST_GAINS && bins << history->doublings == history->iterations)
        extrapolate_gains(history, bins);
    if (bins < GAIN_BINS)
        return;
    for (int k = 0; k < GAIN_BINS; k++)
        history->bins[k] = 2 * k < GAIN_BINS ? history->bins[k + k] + history->bins[k + k + 1] : 0;
    history->doublings++;
}

STARCELL_INLINE struct cg_history history_scaled(struct cg_history history, double factor)
{
    history.gained *= factor;
    history.error *= factor;
    for (int k = 0; k < GAIN_BINS; k++)
        history.bins[k] *= factor;
    return history;
}

STARCELL_INLINE struct energy_goal energy_goal_scaled(struct energy_goal goal, double factor)
{
    goal.absolute *= factor;
    goal.start *= factor;
    return goal;
}

#endif
