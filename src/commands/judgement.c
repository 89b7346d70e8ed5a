#include "commands/judgement.h"

#include "objective/target.h"
#include "settings/keys.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static void say(struct words *words, const char *format, ...)
{
    const size_t length = strlen(words->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words->text + length, sizeof words->text - length, format, arguments);
    va_end(arguments);
}

/* Load cases have no target tensor. Their misfit, as a share of an empty cell's, is the square of such an error. */
double judgement_error(const struct job *job, const struct evaluation *evaluation)
{
    const double error = target_worst_error(&job->plan.target, evaluation->tensors);
    if (job->plan.target.load_cases.count == 0)
        return error;
    const struct voigt_matrix empty = {0};
    return fmax(
        error, sqrt(misfit_value(job->misfit, &evaluation->stiffness, NULL) / misfit_value(job->misfit, &empty, NULL)));
}

struct words judgement_flaw(const struct plan *plan, const struct judged *part)
{
    struct words words = {""};
    const bool of_wall = part->widths.wall < WIDTH_PROMISE * plan->feature.minimum;
    if (part->flaw == FLAW_WEAK)
        say(&words, "the part's yield factor is %.3g, below the safety factor of %g",
            plan->material.yield_strength / part->evaluation->peak_stress, plan->target.loading.safety_factor);
    if (part->flaw == FLAW_VOLUME)
        say(&words, "the cell has the volume fraction %.3f instead of %g", part->evaluation->volume_fraction,
            interval_clamp(plan->constraints.volume_fraction, part->evaluation->volume_fraction));
    if (part->flaw == FLAW_CAVITY)
        say(&words, "the part keeps closed cavities in spite of constraints.open_pores");
    if (part->flaw == FLAW_THIN)
        say(&words, "a %s of the part is %.3g wide, below its limit of %g", of_wall ? "wall" : "gap",
            of_wall ? part->widths.wall : part->widths.gap,
            of_wall ? plan->feature.minimum : plan->feature.minimum_gap);
    if (part->flaw == FLAW_PERCOLATION)
        say(&words, "no cell was found that is in one piece and percolates along every axis");
    return words;
}

static bool say_maximum(struct words *words, const struct maximum *maximum, const struct evaluation *evaluation)
{
    const double value = maximum_quantity(maximum, evaluation);
    const double bound = maximum_bound(maximum, evaluation->volume_fraction);
    const bool met = maximum_conditions(maximum, evaluation->tensors).met;
    if (!met)
        say(words, "misses the target: it is not %s, and ",
            !isnan(maximum->poisson_ratio) ? "isotropic with the Poisson's ratio asked for"
            : maximum->isotropic           ? "isotropic"
                                           : "a sound auxetic cell");
    say(words, "reaches %s = %.4g", key_find("target.maximize")->choices[maximum->quantity], value);
    if (!isnan(bound))
        say(words, ", which is %.1f %% of the Hashin-Shtrikman bound", 100 * value / bound);
    return met;
}

/* The sentence never says "meets" of a part with a flaw. */
static bool say_error(struct words *words, const struct job *job, const struct judged *cell)
{
    const double error = judgement_error(job, cell->evaluation), tolerance = job->plan.target.tolerance;
    say(words, "%s: its error is %.3g %%, and target.tolerance is %g %%",
        !(error <= tolerance)     ? "misses the target"
        : cell->flaw == FLAW_NONE ? "meets the target"
                                  : "misses its limits",
        100 * error, 100 * tolerance);
    return error <= tolerance;
}

struct words judgement_verdict(const struct job *job, const struct judged *cell, bool *holds)
{
    const struct maximum *maximum = &job->plan.target.maximum;
    const char *name = cell->is_part ? "part" : "0/1 cell";
    struct words words = {""};
    say(&words, cell->evaluation ? "The %s " : "The stiffness of the %s is unknown", name);
    *holds =
        cell->evaluation && (maximum->quantity == MAXIMIZE_NOTHING ? say_error(&words, job, cell)
                                                                   : say_maximum(&words, maximum, cell->evaluation));
    const char *link = *holds ? ", but" : "; also,";
    if (cell->evaluation && cell->flaw != FLAW_NONE)
        say(&words, "%s %s", link, judgement_flaw(&job->plan, cell).text);
    if (cell->pieces > 1)
        say(&words, "%s it falls into %ld pieces", link, cell->pieces);
    say(&words, ".");
    *holds = *holds && cell->flaw == FLAW_NONE && cell->pieces <= 1;
    return words;
}
