/* What is known of a part besides its tensors. */
#include "print.h"
#include "values.h"

#include <math.h>
#include <stdio.h>

/* Where a mask fixes the least width, the limit holds for the rest. */
static void print_width(const starcell_report *report, const char *title, const char *name, const char *limit)
{
    const double width = number(report, "geometry.%s", name), unmasked = number(report, "limits.%s", name);
    if (isnan(width))
        return;
    printf("%-17s%.4g", title, width);
    if (has(report, "limits.%s", limit)) {
        if (!(unmasked <= 1.001 * width))
            printf(" where a mask fixes it, and elsewhere %s", isnan(unmasked) ? "none" : label("%.4g", unmasked).text);
        printf(", against a limit of %g", number(report, "limits.%s", limit));
    }
    printf("\n");
}

static void print_promises(const starcell_report *report)
{
    if (has(report, "uncertainty"))
        printf("%-17s%.2g %% of the tensor at most\n", "uncertainty", 100 * number(report, "uncertainty"));
    print_width(report, "thinnest wall", "thinnest_wall", "minimum_feature");
    print_width(report, "narrowest gap", "narrowest_gap", "minimum_gap");
}

void print_part_summary(const starcell_report *report)
{
    print_promises(report);
    if (has(report, "grid.2"))
        printf("%-17s%.0f\n", "closed cavities", number(report, "geometry.cavities"));
}

void print_part_facts(const starcell_report *report)
{
    const bool is_flat = !has(report, "grid.2");
    print_promises(report);
    if (!has(report, "geometry.pieces"))
        return;
    if (has(report, "geometry.pore_throat"))
        printf("%-17s%.4g\n", "pore throat", number(report, "geometry.pore_throat"));
    printf("%-17s%.5g\n", is_flat ? "outline length" : "surface area", number(report, "geometry.surface_area"));
    print_pieces(report, "geometry.");
    printf("%-17s%.0f\n", is_flat ? "holes" : "closed cavities", number(report, "geometry.cavities"));
}

void print_pieces(const starcell_report *report, const char *prefix)
{
    printf("%-17s%.0f", "pieces", number(report, "%spieces", prefix));
    for (int axis = 0; has(report, "grid.%d", axis); axis++)
        if (number(report, "%spercolates.%d", prefix, axis) == 0)
            printf(has(report, "material.phases.0.label") ? "; along %c the solid is joined by edges or corners at most"
                                                          : "; only the void carries load along %c",
                   'x' + axis);
    printf("\n");
}
