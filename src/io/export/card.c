#include "io/export/card.h"

#include "base/error.h"
#include "io/export/sink.h"

#include <math.h>

/* The 3D stiffness of a cell that is extruded along z. With one Poisson's ratio throughout, stress 33 is
 * nu (stress 11 + stress 22) + E strain 33 at every point, which gives the third row exactly. A plane solve says
 * nothing of the shears 13 and 23; they get the mean shear modulus, an upper bound.
 * A sheet in plane stress gets no coupling to 33, so that plane-stress elements find its tensor unchanged. */
static struct voigt_matrix extrude(const struct voigt_matrix *plane, double mean_young, double poisson, bool sheet)
{
    static const int in_3d[] = {0, 1, 5};
    struct voigt_matrix solid = {0};
    for (int a = 0; a < 3; a++) {
        for (int b = 0; b < 3; b++)
            solid.at[in_3d[a]][in_3d[b]] = plane->at[a][b];
        solid.at[2][in_3d[a]] = solid.at[in_3d[a]][2] = sheet ? 0 : poisson * (plane->at[0][a] + plane->at[1][a]);
    }
    solid.at[2][2] = mean_young + poisson * (solid.at[2][0] + solid.at[2][1]);
    solid.at[3][3] = solid.at[4][4] = mean_young / (2 * (1 + poisson));
    return solid;
}

/* Abaqus reads the upper triangle by columns, eight numbers of at most 20 characters to a line. */
static void print_constants(struct sink *sink, const struct voigt_matrix *stiffness)
{
    enum { PER_LINE = 8, CONSTANTS = 21 };
    static const int voigt_index[MAX_STRAINS] = {0, 1, 2, 5, 4, 3}; /* of 11, 22, 33, 12, 13, 23 */
    int printed = 0;
    for (int column = 0; column < MAX_STRAINS; column++)
        for (int row = 0; row <= column; row++) {
            printed++;
            sink_print(sink, "%.10e%s", stiffness->at[voigt_index[row]][voigt_index[column]],
                       printed % PER_LINE == 0 || printed == CONSTANTS ? "\n" : ", ");
        }
}

static void print_part(struct sink *sink, const struct evaluation *cell, const struct geometry *part)
{
    sink_print(sink, "** The uncertainty of the stiffness is %.2g %%.\n", 100 * cell->uncertainty);
    if (isfinite(part->widths.wall))
        sink_print(sink, "** Thinnest wall: %.4g, in the unit of the cell's lengths\n", part->widths.wall);
    if (isfinite(part->widths.gap))
        sink_print(sink, "** Narrowest gap: %.4g, in the unit of the cell's lengths\n", part->widths.gap);
    if (part->pieces > 1)
        sink_print(sink, "** The solid is in %ld separate pieces.\n", part->pieces);
}

static void print_conductivity(struct sink *sink, int dim, const struct voigt_matrix *conductivity)
{
    sink_print(sink, "** Conductivity");
    for (int j = 0; j < dim; j++)
        for (int i = 0; i <= j; i++)
            sink_print(sink, "%s k%d%d = %.6g", j > 0 ? "," : ":", i + 1, j + 1, conductivity->at[i][j]);
    sink_print(sink, "\n");
}

int card_write(const char *path, const struct evaluation *cell, const struct geometry *part,
               const struct material *material)
{
    const struct voigt_matrix *stiffness = &cell->stiffness;
    const double volume_fraction = cell->volume_fraction;
    const double young = material->young_modulus, poisson = material->poisson_ratio;
    const double mean_young = young * (volume_fraction + (1 - volume_fraction) * material->void_ratio);
    const bool sheet = material->plane == PLANE_STRESS;
    const struct voigt_matrix solid = material->dim == 3 ? *stiffness : extrude(stiffness, mean_young, poisson, sheet);
    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    sink_print(sink,
               "** Effective stiffness of a periodic %s, from starcell\n"
               "** Solid: E = %g, nu = %g, volume fraction %.6g. The constants have the unit of E.\n"
               "** Order 11, 22, 33, 12, 13, 23, for engineering shear strain\n",
               part ? "part" : "0/1 cell", young, poisson, volume_fraction);
    if (part)
        print_part(sink, cell, part);
    if (part && !isnan(material->conductivity))
        print_conductivity(sink, material->dim, &cell->conductivity);
    if (sheet)
        sink_print(
            sink, "** A thin sheet: use plane-stress, membrane or shell elements. D1313 and D2323 are upper bounds.\n");
    else if (material->dim == 2)
        sink_print(sink,
                   "** A 2D cell, extruded along 3. D1313 and D2323 are upper bounds; plane elements ignore them.\n");
    sink_print(sink, "** Abaqus also needs an *ORIENTATION on each section that uses this material.\n"
                     "*MATERIAL, NAME=STARCELL\n*ELASTIC, TYPE=ANISOTROPIC\n");
    print_constants(sink, &solid);
    return sink_finish(sink);
}
