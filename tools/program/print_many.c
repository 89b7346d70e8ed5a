/* The logs and the closing lines of a sweep and of a family. */
#include "log.h"
#include "print.h"
#include "status_line.h"
#include "values.h"

#include <stdio.h>
#include <string.h>

static void log_design(const starcell_report *step, enum verbosity verbosity)
{
    const bool failed = has(step, "design.error"), stopped = strcmp(text(step, "design.status"), "interrupted") == 0;
    if (number(step, "design.reused") == 1 && verbosity != VERBOSE)
        return;
    status_line_hide();
    (void)fprintf(stderr, "design %.0f (%s): %s%s\n", number(step, "design.number"), text(step, "design.name"),
                  failed    ? "failed: "
                  : stopped ? "stopped"
                            : "",
                  stopped ? "" : text(step, failed ? "design.error" : "design.verdict"));
}

void log_sweep(const starcell_report *step, enum verbosity verbosity)
{
    if (has(step, "design.number"))
        log_design(step, verbosity);
    const double finished = number(step, "finished"), count = number(step, "count");
    status_line_show(label("[%s] %.0f of %.0f designs, %.0f running", label_bar(finished / count).text, finished, count,
                           number(step, "running"))
                         .text,
                     number(step, "seconds"));
}

void print_sweep(const starcell_report *report)
{
    const double finished = number(report, "finished"), met = number(report, "met"), failed = number(report, "failed");
    printf("%.0f of %.0f designs are finished after %s: %.0f met, %.0f missed, %.0f failed\n", finished,
           number(report, "count"), label_seconds(number(report, "seconds")).text, met, finished - met - failed,
           failed);
    if (number(report, "reused") > 0)
        printf("%.0f of them came from an earlier sweep\n", number(report, "reused"));
    if (finished < number(report, "count"))
        printf("The sweep was stopped; the same command goes on with the rest.\n");
    printf("wrote %s and %s\n", text(report, "table"), text(report, "map"));
}

void log_family(const starcell_report *step, enum verbosity verbosity)
{
    static struct label last_line;
    const struct label aim = verbosity == VERBOSE ? label("; designing %.6g", number(step, "value")) : label("%s", "");
    const struct label line = label("%s from %.6g to %.6g, in %.0f member%s%s", text(step, "key"),
                                    number(step, "range.0"), number(step, "range.1"), number(step, "member_count"),
                                    number(step, "member_count") == 1 ? "" : "s", aim.text);
    if (has(step, "range.0") && strcmp(line.text, last_line.text) != 0) {
        status_line_hide();
        (void)fprintf(stderr, "%8.2f s  %s\n", number(step, "seconds"), line.text);
        last_line = line;
    }
    status_line_show(label("[%s] designing %.6g, step %.0f", label_bar(number(step, "coverage")).text,
                           number(step, "value"), number(step, "iteration"))
                         .text,
                     number(step, "seconds"));
}

static void print_member(const starcell_report *report, int m)
{
    printf("%12.6g %11.5g %8.4f %8.4f %8.2f%% %9s %9s %9s\n", number(report, "members.%d.value", m),
           number(report, "members.%d.moduli.E", m), number(report, "members.%d.moduli.nu", m),
           number(report, "members.%d.volume_fraction", m), 100 * number(report, "members.%d.error", m),
           label_number("%.2f%%", 100 * number(report, "members.%d.halfway.error", m)).text,
           label_number("%.4g", number(report, "members.%d.thinnest_wall", m)).text,
           label_number("%.4g", number(report, "members.%d.narrowest_gap", m)).text);
}

void print_family(const starcell_report *report)
{
    const char *status = text(report, "status");
    if (!has(report, "file")) {
        printf("The run was stopped before the family had a member, so no file was written.\n");
        return;
    }
    printf("%s\n%s\n\n%12s %11s %8s %8s %9s %9s %9s %9s\n", label_cell(report).text, label_compute(report).text,
           "value", "E", "nu", "volume", "error", "halfway", "wall", "gap");
    for (int m = 0; has(report, "members.%d.value", m); m++)
        print_member(report, m);
    printf("\nThe family covers %s from %.6g to %.6g, which is %s.\n", text(report, "key"), number(report, "range.0"),
           number(report, "range.1"),
           strcmp(status, "complete") == 0  ? "the whole range"
           : strcmp(status, "partial") == 0 ? "only a part of the range"
                                            : "as far as it came before it was stopped");
    printf("The cells that were measured are within %.2g %% of their targets.\n", 100 * number(report, "worst_error"));
    printf("wrote %s after %s\n", text(report, "file"), label_seconds(number(report, "seconds")).text);
}
