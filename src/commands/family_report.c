#include "commands/family_report.h"

#include <math.h>
#include <stdio.h>

json_t *family_report_range(const struct members *members)
{
    return members->count == 0
               ? json_null()
               : json_pack("[ff]", members->at[0].cell.value, members->at[members->count - 1].cell.value);
}

static json_t *describe_cell(const struct job *job, const struct family_cell *cell)
{
    json_t *object = json_pack("{sf sf so so}", "value", cell->value, "error", cell->error, "thinnest_wall",
                               report_real(cell->widths.wall), "narrowest_gap", report_real(cell->widths.gap));
    return report_merge(object, summary_cell(&job->plan.material, &cell->evaluation));
}

json_t *family_report_members(const struct job *job, const struct members *members)
{
    json_t *list = json_array();
    for (int m = 0; m < members->count; m++) {
        const struct member *member = &members->at[m];
        list = report_append(list,
                             report_put(describe_cell(job, &member->cell), "halfway",
                                        m + 1 < members->count ? describe_cell(job, &member->halfway) : json_null()));
    }
    return list;
}

struct family_cell family_worst(const struct members *members)
{
    struct family_cell worst = {.widths = {INFINITY, INFINITY}};
    for (int c = 0; c < 2 * members->count - 1; c++) {
        const struct family_cell *cell = c % 2 ? &members->at[c / 2].halfway : &members->at[c / 2].cell;
        worst.error = fmax(worst.error, cell->error);
        worst.widths = least_widths(worst.widths, cell->widths);
    }
    return worst;
}

struct words family_miss(const struct job *job, const char *key, const struct family_cell *cell, double tolerance)
{
    const struct judged part = {
        .is_part = true, .evaluation = &cell->evaluation, .flaw = cell->flaw, .widths = cell->widths};
    struct words cause = judgement_flaw(&job->plan, &part), words;
    const double width = score_least_width(&(struct part_score){.widths = cell->widths}, &job->plan);
    if (cell->flaw == FLAW_NONE && cell->evaluation.solves.outcome == SOLVE_FAILED)
        cause = (struct words){"the solves did not finish; raise inner_solver.max_iterations"};
    else if (cell->flaw == FLAW_NONE && isnan(cell->error))
        (void)snprintf(cause.text, sizeof cause.text, "a wall or gap has only %.3g of its limit", width);
    else if (cell->flaw == FLAW_NONE)
        (void)snprintf(cause.text, sizeof cause.text,
                       "the part is %.3g %% off its target, which %s the tolerance of %g %%", 100 * cell->error,
                       cell->error > tolerance ? "exceeds" : "leaves too little of", 100 * tolerance);
    (void)snprintf(words.text, sizeof words.text, "at %.60s = %.6g, %.400s", key, cell->value, cause.text);
    return words;
}
