/* Layers across x, a quarter of them solid, whose stiffness has a closed form. For tests of the public interface. */
#ifndef STARCELL_TESTS_API_LAMINATE_H
#define STARCELL_TESTS_API_LAMINATE_H

#include "tests/harness.h"

#include <starcell.h>

enum { NX = 16, PLANE_POINTS = 6 * 5, POINTS = NX * PLANE_POINTS };

/* The harmonic mean of lambda + 2 mu, for the default solid and a void ratio of 0.1. */
static const double laminate_c11 = 0.7 / (1.3 * 0.4) / (0.25 + 0.75 / 0.1);

static inline starcell_problem *laminate_problem(enum starcell_use use, const char *key, const char *value)
{
    const char *const keys[][2] = {{"grid.nb_grid_pts", "[16, 6, 5]"},    {"discretization.density", "element"},
                                   {"initial_density.source", "uniform"}, {"material.void_ratio", "0.1"},
                                   {"inner_solver.tolerance", "1e-10"},   {key, value}};
    starcell_settings *settings = NULL;
    starcell_problem *problem = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, NULL));
    for (size_t i = 0; i < sizeof keys / sizeof keys[0] && keys[i][0]; i++)
        REQUIRE_OK(starcell_settings_set(settings, keys[i][0], keys[i][1]));
    REQUIRE_OK(starcell_problem_create(&problem, settings, use));
    starcell_settings_destroy(settings);
    return problem;
}

/* Fills this rank's planes. */
static inline void fill_laminate(const starcell_problem *problem, double design[POINTS])
{
    int first = 0, count = 0;
    REQUIRE_OK(starcell_problem_planes(problem, &first, &count));
    for (int i = 0; i < count * PLANE_POINTS; i++)
        design[i] = first + i / PLANE_POINTS < NX / 4;
}

static inline void assert_is_laminate(starcell_report *report)
{
    ASSERT_CLOSE(starcell_report_number(report, "stiffness.0.0"), laminate_c11, 1e-9);
    ASSERT_CLOSE(starcell_report_number(report, "volume_fraction"), 0.25, 1e-14);
    starcell_report_destroy(report);
}

#endif
