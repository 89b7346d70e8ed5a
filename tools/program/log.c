#include "log.h"

#include "values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, LINES_PER_HEADING = 50 };

static const char row_format[] = "%5s%c %12s %10s %8s %7s %9s %8s %8s %5s %6s %8s\n";

static struct {
    int lines, retries;
    double stage;
    bool bar_shown;
} state;

void log_end(void)
{
    if (state.bar_shown)
        (void)fputs("\r\033[K", stderr);
    state.bar_shown = false;
}

void log_notice(const char *line, void *context)
{
    (void)context;
    log_end();
    (void)fprintf(stderr, "starcell: note: %s\n", line);
}

static bool on_terminal(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void draw_bar(const starcell_report *step)
{
    const double iteration = number(step, "iteration");
    const double limit = number(step, "max_iterations");
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < BAR_WIDTH * iteration / limit ? '#' : '.';
    (void)fprintf(stderr, "[%s] step %.0f of at most %.0f, %.0f s", bar, iteration, limit, number(step, "seconds"));
    state.bar_shown = true;
}

static void print_opening(const starcell_report *step)
{
    (void)fprintf(stderr, "%s\n%s\noptimizer  %s, ", label_cell(step).text, label_compute(step).text,
                  text(step, "method"));
    if (isnan(number(step, "gradient_tolerance")))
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

void log_step(const starcell_report *step)
{
    log_end();
    const bool new_stage = state.lines == 0 || number(step, "stage") != state.stage;
    if (number(step, "stage") < state.stage)
        (void)fprintf(stderr, "\nattempt %d: another start may do better, and the best cell is kept\n",
                      ++state.retries + 1);
    state.stage = number(step, "stage");
    if (state.lines == 0)
        print_opening(step);
    if (new_stage && number(step, "stages") > 1)
        (void)fprintf(stderr, "\n%s %.0f of %.0f: %s points",
                      isnan(number(step, "gradient_tolerance")) ? "stage" : "grid", state.stage + 1,
                      number(step, "stages"), label_axes(step, "stage_grid").text);
    if (new_stage || state.lines % LINES_PER_HEADING == 0) {
        (void)fputc('\n', stderr);
        (void)fprintf(stderr, row_format, "step", ' ', "objective", "misfit", "C error", "volume", "gradient", "change",
                      "radius", "CG", "Hy CG", "seconds");
        state.lines = 0;
    }
    print_row(step);
    state.lines++;
    if (on_terminal())
        draw_bar(step);
}
