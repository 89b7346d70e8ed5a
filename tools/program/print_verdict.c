/* The closing lines of an optimisation, on its 0/1 cell. */
#include "print.h"
#include "values.h"

#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

static void print_wrapped(const char *sentences)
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
    const double pieces = number(report, "thresholded.pieces");
    const double error = number(report, "thresholded.worst_error"), tolerance = number(report, "target_tolerance");
    if (!has(report, "thresholded.stiffness.0.0"))
        printf("The stiffness of the 0/1 cell is unknown.\n");
    else if (has(report, "thresholded.worst_error"))
        printf("The 0/1 cell %s the target: its error is %.3g %%, and target.tolerance is %g %%.\n",
               error <= tolerance ? "meets" : "misses", 100 * error, 100 * tolerance);
    if (pieces > 1)
        printf("The 0/1 cell falls into %.0f pieces.\n", pieces);
    print_wrapped(text(report, "advice"));
}
