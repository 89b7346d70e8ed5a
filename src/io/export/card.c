#include "io/export/card.h"

#include "base/error.h"
#include "io/export/sink.h"
#include "physics/matrix.h"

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

/* Along z the phases of a 2D cell lie side by side, so that a conductivity is their mean. */
static struct evaluation extruded(const struct material *material, const struct evaluation *cell)
{
    const double solid_share = cell->volume_fraction + (1 - cell->volume_fraction) * material->void_ratio;
    double young = material->young_modulus * solid_share, conductivity = material->conductivity * solid_share;
    double poisson = material->poisson_ratio, expansion = 0;
    if (material->phases) {
        const struct isotropic_moduli mean = phases_bounds(material, &cell->shares).voigt;
        const struct phase_values conductivities = phase_coefficients(material, CONDUCTION, TERM_SOLID);
        young = mean.young;
        poisson = mean.poisson;
        conductivity = material->conductivity * phases_mean(material->phases, &cell->shares, &conductivities);
        for (int p = 0; p < material->phases->count; p++)
            if (!phase_is_empty(&material->phases->at[p]))
                expansion += cell->shares.at[p] / cell->volume_fraction * phase_free_strain(material, p);
    }
    struct evaluation solid = *cell;
    solid.stiffness = extrude(&cell->stiffness, young, poisson, material->plane == PLANE_STRESS);
    for (int i = 0; i < 3; i++) {
        solid.conductivity.at[i][2] = solid.conductivity.at[2][i] = i == 2 ? conductivity : 0;
        solid.expansion.at[i][2] = solid.expansion.at[2][i] = i == 2 ? expansion : 0;
    }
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

/* To well within the accuracy of the solves. */
static bool is_diagonal(const struct voigt_matrix *tensor)
{
    const double largest = largest_given_entry(3, tensor);
    bool is = true;
    for (int i = 0; i < 3; i++)
        is = is && fabs(tensor->at[i][(i + 1) % 3]) <= 1e-6 * largest;
    return is;
}

/* The two programs read an orthotropic tensor alike. A full one gets CalculiX's order. */
static void print_tensor(struct sink *sink, const char *keyword, const struct voigt_matrix *tensor)
{
    sink_print(sink, "*%s, TYPE=%s\n%.10e, %.10e, %.10e", keyword, is_diagonal(tensor) ? "ORTHO" : "ANISO",
               tensor->at[0][0], tensor->at[1][1], tensor->at[2][2]);
    if (!is_diagonal(tensor))
        sink_print(sink, ", %.10e, %.10e, %.10e", tensor->at[0][1], tensor->at[0][2], tensor->at[1][2]);
    sink_print(sink, "\n");
}

static void print_thermal_constants(struct sink *sink, const struct material *material, const struct evaluation *solid,
                                    bool gives_way)
{
    const double(*k)[MAX_STRAINS] = solid->conductivity.at;
    if (material_expands(material) && gives_way) {
        notice("the cell gives way freely under some stress, and has no expansion in that mode; the card gives it the "
               "phases' mean");
        sink_print(sink,
                   "** In modes without stiffness the expansion is undefined, and is set to a mean of the phases'.\n");
    }
    if (material_expands(material) && !is_diagonal(&solid->expansion))
        sink_print(
            sink,
            "** Order 11, 22, 33, 12, 13, 23. The last three are tensor components: half the engineering shear.\n");
    if (material_expands(material))
        print_tensor(sink, "EXPANSION", &solid->expansion);
    if (isnan(material->conductivity))
        return;
    if (!is_diagonal(&solid->conductivity)) {
        notice("the card's conductivity is in CalculiX's order; for Abaqus, put the line from the comment above it in "
               "its place");
        sink_print(sink,
                   "** CalculiX's order: 11, 22, 33, 12, 13, 23. Abaqus reads 11, 12, 22, 13, 23, 33, and needs this "
                   "line instead:\n"
                   "** %.10e, %.10e, %.10e, %.10e, %.10e, %.10e\n",
                   k[0][0], k[0][1], k[1][1], k[0][2], k[1][2], k[2][2]);
    }
    print_tensor(sink, "CONDUCTIVITY", &solid->conductivity);
}

static void print_materials(struct sink *sink, const struct material *material, const struct evaluation *cell)
{
    if (!material->phases) {
        sink_print(sink, "** Solid: E = %g, nu = %g, volume fraction %.6g. The constants have the unit of E.\n",
                   material->young_modulus, material->poisson_ratio, cell->volume_fraction);
        return;
    }
    for (int p = 0; p < material->phases->count; p++) {
        const struct phase_material *phase = &material->phases->at[p];
        sink_print(sink, "** Label %.15g: volume fraction %.6g, ", phase->label, cell->shares.at[p]);
        if (phase_is_empty(phase))
            sink_print(sink, "empty\n");
        else
            sink_print(sink, "E = %g, nu = %g\n", phase->young_modulus, phase->poisson_ratio);
    }
    sink_print(sink, "** The constants have the units of the phases'.\n");
}

int card_write(const char *path, const struct card *card)
{
    const struct material *material = card->material;
    const struct evaluation solid = card->prism          ? *card->prism
                                    : material->dim == 3 ? *card->cell
                                                         : extruded(material, card->cell);
    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    sink_print(sink, "** Effective stiffness of a periodic %s, from starcell\n",
               card->part         ? "part"
               : material->phases ? "composite"
                                  : "0/1 cell");
    print_materials(sink, material, card->cell);
    sink_print(sink, "** Order 11, 22, 33, 12, 13, 23, for engineering shear strain\n");
    if (card->part)
        print_part(sink, card->cell, card->part);
    if (card->part && !isnan(material->conductivity))
        print_conductivity(sink, material->dim, &card->cell->conductivity);
    if (material->plane == PLANE_STRESS)
        sink_print(
            sink, "** A thin sheet: use plane-stress, membrane or shell elements. D1313 and D2323 are upper bounds.\n");
    else if (material->dim == 2)
        sink_print(sink, "** A 2D cell, extruded along 3.%s\n",
                   card->prism ? "" : " D1313 and D2323 are upper bounds; plane elements ignore them.");
    sink_print(sink, "** Abaqus also needs an *ORIENTATION on each section that uses this material.\n"
                     "*MATERIAL, NAME=STARCELL\n*ELASTIC, TYPE=ANISOTROPIC\n");
    print_constants(sink, &solid.stiffness);
    print_thermal_constants(sink, material, &solid, card->gives_way);
    return sink_finish(sink);
}
