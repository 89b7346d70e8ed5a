#include "log.h"

#include "status_line.h"
#include "values.h"

#include <math.h>
#include <stdio.h>

enum { LINES_PER_HEADING = 50 };

static const char row_format[] = "%5s%c %12s %10s %8s %7s %9s %8s %8s %5s %6s %8s\n";
static const char stage_format[] = "%-11s %-16s %6s %12s %10s %7s %8s\n";

static struct {
    int lines, attempt; /* the attempt is 0 before the first step */
    double stage;
    double first_step;    /* of the stage or attempt that `pending` sums up */
    struct label pending; /* its line, which is due when it ends */
} state;

static bool is_printable(const starcell_report *step)
{
    return !has(step, "gradient_tolerance");
}

static void print_pending(void)
{
    status_line_hide();
    (void)fputs(state.pending.text, stderr);
    state.pending.text[0] = '\0';
}

void log_end(void)
{
    status_line_end();
    print_pending();
}

void log_notice(const char *line, void *context)
{
    (void)context;
    status_line_hide();
    (void)fprintf(stderr, "starcell: note: %s\n", line);
    status_line_restore();
}

/* A printable run seldom comes near its limit of steps, so its bar counts the stages. */
static void show_progress(const starcell_report *step)
{
    const double iteration = number(step, "iteration"), limit = number(step, "max_iterations");
    const double stages = number(step, "stages");
    const double done = is_printable(step) ? (state.stage + 0.5) / stages : iteration / limit;
    const struct label bar = label_bar(done);
    const struct label text = is_printable(step) ? label("[%s] attempt %d, stage %.0f of %.0f, step %.0f", bar.text,
                                                         state.attempt, state.stage + 1, stages, iteration)
                                                 : label("[%s] step %.0f of at most %.0f", bar.text, iteration, limit);
    status_line_show(text.text, number(step, "seconds"));
}

static void print_opening(const starcell_report *step)
{
    (void)fprintf(stderr, "%s\n%s\noptimizer  %s, ", label_cell(step).text, label_compute(step).text,
                  text(step, "method"));
    if (is_printable(step))
        (void)fprintf(stderr, "for at most %.0f steps\n", number(step, "max_iterations"));
    else
        (void)fprintf(stderr, "until the gradient is below %g or for %.0f steps\n", number(step, "gradient_tolerance"),
                      number(step, "max_iterations"));
}

static void print_row(const starcell_report *step)
{
    (void)fprintf(
        stderr, row_format, label_number("%.0f", number(step, "iteration")).text,
        number(step, "accepted") != 0 ? ' ' : 'x', label_number("%.6e", number(step, "objective")).text,
        label_number("%.3e", number(step, "misfit")).text,
        label_number("%.2f%%", 100 * number(step, "target_error")).text,
        label_number("%.4f", number(step, "volume_fraction")).text,
        label_number("%.2e", number(step, "max_gradient")).text, label_number("%.1e", number(step, "step_size")).text,
        label_number("%.1e", number(step, "radius")).text, label_number("%.0f", number(step, "cg_iterations")).text,
        label_number("%.0f", number(step, "hessian_cg_iterations")).text,
        label_number("%.2f", number(step, "seconds")).text);
}

static void log_every_step(const starcell_report *step, bool new_attempt, bool new_stage)
{
    status_line_hide();
    if (new_attempt && state.attempt > 1)
        (void)fprintf(stderr, "\nattempt %d: another start may do better, and the best cell is kept\n", state.attempt);
    if (new_stage && number(step, "stages") > 1)
        (void)fprintf(stderr, "\n%s %.0f of %.0f: %s points", is_printable(step) ? "stage" : "grid", state.stage + 1,
                      number(step, "stages"), label_axes(step, "stage_grid").text);
    if (new_stage || state.lines % LINES_PER_HEADING == 0) {
        (void)fputc('\n', stderr);
        (void)fprintf(stderr, row_format, "step", ' ', "objective", "misfit", "C error", "volume", "gradient", "change",
                      "radius", "CG", "Hy CG", "seconds");
        state.lines = 0;
    }
    print_row(step);
    state.lines++;
}

static void log_stages(const starcell_report *step, bool new_attempt, bool new_stage)
{
    const bool maximizes = has(step, "maximized.name"), first = state.attempt == 1;
    if (first && new_attempt) {
        (void)fputc('\n', stderr);
        (void)fprintf(stderr, stage_format, "", "grid", "steps", "objective", maximizes ? "maximised" : "C error",
                      "volume", "seconds");
    }
    if (first ? new_stage : new_attempt) {
        print_pending();
        state.first_step = number(step, "iteration");
    }
    const struct label name =
        first ? label("stage %.0f/%.0f", state.stage + 1, number(step, "stages")) : label("attempt %d", state.attempt);
    const struct label merit = maximizes ? label_number("%.4g", number(step, "maximized.value"))
                                         : label_number("%.2f%%", 100 * number(step, "target_error"));
    state.pending = label(stage_format, name.text, label_axes(step, "stage_grid").text,
                          label_number("%.0f", number(step, "iteration") - state.first_step).text,
                          label_number("%.4e", number(step, "objective")).text, merit.text,
                          label_number("%.4f", number(step, "volume_fraction")).text,
                          label_number("%.2f", number(step, "seconds")).text);
}

void log_step(const starcell_report *step, enum verbosity verbosity)
{
    if (state.attempt == 0)
        print_opening(step);
    const bool new_attempt = state.attempt == 0 || number(step, "stage") < state.stage;
    const bool new_stage = new_attempt || number(step, "stage") != state.stage;
    state.attempt += new_attempt;
    state.stage = number(step, "stage");
    (is_printable(step) && verbosity != VERBOSE ? log_stages : log_every_step)(step, new_attempt, new_stage);
    show_progress(step);
}
