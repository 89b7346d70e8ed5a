/* What is known of a part besides its tensors. */
#include "print.h"
#include "values.h"

#include <stdio.h>

static void print_width(const starcell_report *report, const char *title, const char *name)
{
    if (has(report, "geometry.%s", name))
        printf("%-17s%.4g\n", title, number(report, "geometry.%s", name));
}

void print_part_facts(const starcell_report *report)
{
    const bool is_flat = !has(report, "grid.2");
    if (has(report, "uncertainty"))
        printf("%-17s%.2g %% of the tensor at most\n", "uncertainty", 100 * number(report, "uncertainty"));
    if (!has(report, "geometry.pieces"))
        return;
    print_width(report, "thinnest wall", "thinnest_wall");
    print_width(report, "narrowest gap", "narrowest_gap");
    print_width(report, "pore throat", "pore_throat");
    printf("%-17s%.5g\n", is_flat ? "outline length" : "surface area", number(report, "geometry.surface_area"));
    print_pieces(report, "geometry.");
    printf("%-17s%.0f\n", is_flat ? "holes" : "closed cavities", number(report, "geometry.cavities"));
}

void print_pieces(const starcell_report *report, const char *prefix)
{
    printf("%-17s%.0f", "pieces", number(report, "%spieces", prefix));
    for (int axis = 0; has(report, "grid.%d", axis); axis++)
        if (number(report, "%spercolates.%d", prefix, axis) == 0)
            printf("; only the void carries load along %c", 'x' + axis);
    printf("\n");
}
