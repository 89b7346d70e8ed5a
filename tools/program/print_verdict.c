/* How a cell compares with its target, and the closing lines of an optimisation. */
#include "print.h"
#include "values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

void print_wrapped(const char *sentences)
{
    while (*sentences) {
        size_t length = strlen(sentences);
        if (length > LINE_WIDTH)
            for (length = LINE_WIDTH; length > 1 && sentences[length] != ' ';)
                length--;
        printf("%.*s\n", (int)length, sentences);
        sentences += length + (sentences[length] == ' ');
    }
}

static void print_compared(const starcell_report *report, const char *prefix, const char *name)
{
    const double target = number(report, "%sconstant_errors.%s.target", prefix, name);
    const double error = number(report, "%sconstant_errors.%s.error", prefix, name);
    const bool absolute = number(report, "%sconstant_errors.%s.absolute", prefix, name) == 1;
    if (!isnan(target))
        printf("%-9s%12.5g %12s %10s\n", name, target + 0.0,
               label_number("%.5g", number(report, "%sconstant_errors.%s.value", prefix, name)).text,
               (absolute ? label_number("%+.4f  ", error) : label_number("%+.2f %%", 100 * error)).text);
}

static struct label label_worst_modulus(const starcell_report *report, const char *prefix)
{
    if (!has(report, "%sworst_modulus.name", prefix))
        return (struct label){""};
    return label("; worst modulus: %s, %s", text(report, "%sworst_modulus.name", prefix),
                 label_number("%+.2f %%", 100 * number(report, "%sworst_modulus.error", prefix)).text);
}

static void print_target_beside_result(const starcell_report *report, const char *prefix)
{
    static const char *const constants[] = {"E1", "E2", "E3", "G12", "G13", "G23", "nu12", "nu13", "nu23"};
    static const char *const matrices[] = {"C", "kappa"};
    printf("\n%-9s%12s %12s %8s\n", "", "target", "result", "error");
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        print_compared(report, prefix, constants[i]);
    for (size_t m = 0; m < COUNT_OF(matrices); m++)
        for (int entry = 0; entry < 36; entry++) {
            char name[32];
            (void)snprintf(name, sizeof name, "%s%d%d", matrices[m], entry / 6 + 1, entry % 6 + 1);
            print_compared(report, prefix, name);
        }
    const double error = number(report, "%starget_error", prefix);
    const double of_conductivity = number(report, "%sconductivity_error", prefix);
    const bool of_stiffness = error != of_conductivity;
    const struct label worst = label_worst_modulus(report, prefix);
    if (of_stiffness)
        printf("error of the whole tensor, |C - C*| / |C*|: %.3g %%%s\n", 100 * error, worst.text);
    if (!isnan(of_conductivity))
        printf("error of the conductivity: %.3g %%%s\n", 100 * of_conductivity, of_stiffness ? "" : worst.text);
}

static void print_maximum(const starcell_report *report, const char *prefix)
{
    printf("\n%s %s", text(report, "%smaximized.name", prefix),
           label_number("%.5g", number(report, "%smaximized.value", prefix)).text);
    if (has(report, "%smaximized.share_of_bound", prefix))
        printf(", which is %.1f %% of the Hashin-Shtrikman bound at this volume fraction, %.5g",
               100 * number(report, "%smaximized.share_of_bound", prefix), number(report, "%smaximized.bound", prefix));
    if (has(report, "%smaximized.stiffness_floor", prefix))
        printf(", which is the least -nu of a tensile test along an axis, with a floor of %.3g on E",
               number(report, "%smaximized.stiffness_floor", prefix));
    if (has(report, "%smaximized.spread", prefix))
        printf("\nisotropic within %.2g %%", 100 * number(report, "%smaximized.spread", prefix));
    if (has(report, "%smaximized.poisson_ratio", prefix))
        printf(", with Poisson's ratio %.3f", number(report, "%smaximized.poisson_ratio", prefix));
    printf("\n");
}

void print_comparison(const starcell_report *report, const char *prefix)
{
    if (has(report, "%starget_error", prefix))
        print_target_beside_result(report, prefix);
    if (has(report, "%smaximized.name", prefix))
        print_maximum(report, prefix);
}

static void print_percolation(const starcell_report *report)
{
    printf("%-17s", "percolates");
    for (int axis = 0; has(report, "grid.%d", axis); axis++)
        printf("%s%s %c", axis > 0 ? ", " : "",
               number(report, "thresholded.percolates.%d", axis) == 1 ? "along" : "NOT along", 'x' + axis);
    printf("\n");
}

void print_thresholded(const starcell_report *report)
{
    printf("\nthe 0/1 cell, %s\n", number(report, "thresholded.is_design") == 1
                                       ? "which is the design itself"
                                       : "solid where the density is above 0.5");
    printf("%-17s%.5g\n", "volume fraction", number(report, "thresholded.volume_fraction"));
    printf("%-17s%.0f\n", "pieces", number(report, "thresholded.pieces"));
    print_percolation(report);
    printf("%-17s%.0f\n", has(report, "grid.2") ? "closed cavities" : "holes", number(report, "thresholded.cavities"));
    if (has(report, "thresholded.stiffness.0.0") && number(report, "thresholded.is_design") != 1)
        print_comparison(report, "thresholded.");
}

void print_verdict(const starcell_report *report)
{
    print_wrapped(text(report, "verdict"));
    print_wrapped(text(report, "advice"));
}
