/* How a design's file was read. */
#include "print.h"
#include "values.h"

#include <stdio.h>

static void print_solid(const starcell_report *report)
{
    const bool inverted = number(report, "input.inverted") == 1;
    if (number(report, "input.part") == 1) {
        printf("a part, which is solid %s its smooth surface\n", inverted ? "outside" : "inside");
    } else if (number(report, "input.phases") == 1) {
        printf("the labels of material.phases\n");
    } else if (has(report, "input.threshold")) {
        printf("solid %s %g, else void\n", inverted ? "up to" : "above", number(report, "input.threshold"));
    } else if (has(report, "input.labels.0")) {
        printf("%s at", inverted ? "void" : "solid");
        for (int l = 0; has(report, "input.labels.%d", l); l++)
            printf("%s %.9g", l ? "," : "", number(report, "input.labels.%d", l));
        printf(", else %s\n", inverted ? "solid" : "void");
    } else {
        const double white = has(report, "input.white") ? number(report, "input.white") : 1;
        printf("densities; %.10g, or %s, is solid\n", inverted ? 0 : white, inverted ? "black" : "white");
    }
}

void print_input(const starcell_report *report)
{
    if (!has(report, "input.axes"))
        return;
    printf("axes       %s%s\n", text(report, "input.axes"),
           number(report, "input.mirrored") == 1 ? "; mirrored along each" : "");
    if (has(report, "input.voxel_size.0")) {
        printf("voxels     %s%s%s%s", label_axes(report, "input.voxel_size").text, has(report, "input.unit") ? " " : "",
               has(report, "input.unit") ? text(report, "input.unit") : "",
               number(report, "input.voxel_size_from_file") == 1 ? ", from the file" : "");
        for (int axis = 0; has(report, "input.crop.%d.0", axis); axis++)
            printf("%s%.0f:%.0f", axis ? "," : "; cropped to ", number(report, "input.crop.%d.0", axis),
                   number(report, "input.crop.%d.1", axis));
        printf("\n");
    }
    if (has(report, "family.value"))
        printf("family     the cell at %s = %.7g, of %.7g to %.7g\n", text(report, "family.key"),
               number(report, "family.value"), number(report, "family.range.0"), number(report, "family.range.1"));
    if (has(report, "grade.range.0"))
        printf("family     %s cells, graded in %s from %.7g to %.7g\n", label_axes(report, "repeat").text,
               text(report, "family.key"), number(report, "grade.range.0"), number(report, "grade.range.1"));
    printf("values     ");
    if (has(report, "input.range.0"))
        printf("%.9g to %.9g", number(report, "input.range.0"), number(report, "input.range.1"));
    if (has(report, "input.array"))
        printf(" in \"%s\"", text(report, "input.array"));
    printf("%s", has(report, "input.range.0") ? "; " : "");
    print_solid(report);
}
