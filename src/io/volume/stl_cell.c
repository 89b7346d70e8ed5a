#include "io/volume/stl_cell.h"

#include "base/text.h"
#include "codelets/geometry/vector3.h"
#include "geometry/shells.h"
#include "io/volume/stl_read.h"

#include <stdlib.h>
#include <string.h>

struct box {
    double centre[3], size[3];
};

/* Triangles without area bound nothing, and some programs leave them far from the part. */
static void drop_degenerate(struct stl *stl)
{
    size_t kept = 0;
    for (size_t t = 0; t < stl->count; t++) {
        double normal[3];
        triangle_normal(normal, stl->corners[t][0], stl->corners[t][1], stl->corners[t][2]);
        for (int i = 0; i < 9; i++)
            stl->corners[kept][i / 3][i % 3] = stl->corners[t][i / 3][i % 3];
        kept += length3(normal) > 0;
    }
    stl->count = kept;
}

static int find_box(const char *name, const struct stl *stl, struct box *box)
{
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t c = 0; c < 3 * stl->count; c++) {
            low = fmin(low, stl->corners[c / 3][c % 3][axis]);
            high = fmax(high, stl->corners[c / 3][c % 3][axis]);
        }
        if (!(high - low > 1e-30))
            return fail(STARCELL_ERR_FORMAT, "%s is empty: it is flat along %c, and so encloses no solid", name,
                        'x' + axis);
        box->centre[axis] = (low + high) / 2;
        box->size[axis] = high - low;
    }
    return STARCELL_OK;
}

/* Maps the box onto the unit cube, and turns a mesh that is inside out. */
static void place(struct triangles *mesh, const struct stl *stl, const struct box *box)
{
    double volume = 0;
    for (size_t t = 0; t < stl->count; t++) {
        double at[3][3], product[3];
        for (int c = 0; c < 3; c++)
            for (int a = 0; a < 3; a++) {
                at[c][a] = (stl->corners[t][c][a] - box->centre[a]) / box->size[a];
                mesh->corners[t][c][a] = (float)(at[c][a] + 0.5);
            }
        cross3(product, at[0], at[1]);
        volume += dot3(product, at[2]);
    }
    for (size_t t = 0; volume < 0 && t < stl->count; t++)
        triangle_flip(mesh->corners[t]);
}

/* Rays cost time and memory in proportion to the area. */
static int check_area(const char *name, const struct triangles *mesh)
{
    const double most_faces = 1000;
    double area = 0;
    for (size_t t = 0; t < mesh->count; t++) {
        double at[3][3], normal[3];
        for (int i = 0; i < 9; i++)
            at[i / 3][i % 3] = mesh->corners[t][i / 3][i % 3];
        triangle_normal(normal, at[0], at[1], at[2]);
        area += length3(normal) / 2;
    }
    if (area > most_faces)
        return fail(STARCELL_ERR_FORMAT,
                    "%s has %.0f times the area of a face of its bounding box, and the most is %g: no grid resolves "
                    "so many walls. Save a single cell",
                    name, area, most_faces);
    return STARCELL_OK;
}

static int check_closed(const char *name, const struct triangles *mesh)
{
    double area = 0;
    TRY(shells_open_area(mesh, &area));
    if (area > 0)
        return fail(
            STARCELL_ERR_FORMAT,
            "%s is open: its surface is not closed, or some triangles face the wrong way or are stored twice, over "
            "about %.3g %% of the area of a face. A cell must be watertight, with caps where its faces cut the solid",
            name, 100 * area);
    return STARCELL_OK;
}

/* Changes the bounding box into the cell. */
static int fit_box(const char *name, struct box *box, const struct grid *cell, bool *sticks_out)
{
    const double most_cells = 1000; /* beyond that, float32 no longer resolves one */
    const struct box whole = *box;
    for (int axis = 0; axis < (cell->dim == 2 ? 2 : 3); axis++) {
        const double cells = box->size[axis] / cell->length[axis];
        if (cells > most_cells || cells < 1 / most_cells)
            return fail(STARCELL_ERR_ARGUMENT,
                        "%s measures %g along %c, but grid.domain_lengths gives %g; both must have the same unit", name,
                        box->size[axis], 'x' + axis, cell->length[axis]);
        *sticks_out = *sticks_out || cells > 1 + FACE_TOLERANCE;
        box->size[axis] = cell->length[axis];
    }
    if (*sticks_out)
        notice("%s measures %g x %g x %g; the cell of grid.domain_lengths is cut from its middle", name, whole.size[0],
               whole.size[1], whole.size[2]);
    return STARCELL_OK;
}

static int judge(struct stl_cell *read, const char *name, const struct grid *cell)
{
    /* Less than these comes from rounding, and from faceting opposite faces differently. */
    const double negligible = 1e-3, unmatched_share = 0.05;
    struct shell_survey survey;
    TRY(shells_survey(&read->mesh, cell, &survey));
    if (survey.inside_out > negligible * survey.solid)
        return fail(STARCELL_ERR_FORMAT,
                    "%s has a shell that faces inwards and lies outside the solid, in %.2g %% of the cell; flip it, or "
                    "subtract it from the others",
                    name, 100 * survey.inside_out);
    if (survey.solid == 0)
        return fail(STARCELL_ERR_FORMAT, "%s is empty: it encloses no solid %s", name,
                    cell->dim == 2 ? "at half its height" : "within the cell");
    read->overlaps = survey.overlap > 0 || survey.inside_out > 0;
    if (survey.overlap > negligible * survey.solid)
        notice("shells of %s overlap in %.3g %% of the cell, and the solid is their union. One that is meant as a "
               "cavity must face inwards",
               name, 100 * survey.overlap);
    unsigned apart = 0;
    for (int axis = 0; axis < cell->dim; axis++) {
        const bool differs = survey.has_unmatched_patch[axis] ||
                             survey.unmatched[axis] > unmatched_share * survey.joined[axis] + negligible;
        read->unmatched |= (unsigned)differs << axis;
        apart |= (unsigned)(survey.joined[axis] + survey.unmatched[axis] < negligible * survey.solid) << axis;
    }
    if (apart)
        notice("%s does not tile into one solid: it has no area on the cell's faces across %s. If the cell has another "
               "size, give grid.domain_lengths",
               name, axes_name(apart));
    read->thickness = survey.thickness;
    return STARCELL_OK;
}

static int make_cell(struct stl_cell *read, const char *name, struct stl *stl, struct grid *cell, bool has_lengths)
{
    struct box box;
    drop_degenerate(stl);
    if (stl->count == 0)
        return fail(STARCELL_ERR_FORMAT, "%s is empty: none of its triangles has an area", name);
    TRY(find_box(name, stl, &box));
    read->mesh = (struct triangles){stl->count, calloc(stl->count, sizeof *read->mesh.corners)};
    if (!read->mesh.corners)
        return fail_memory();
    place(&read->mesh, stl, &box);
    TRY(check_area(name, &read->mesh));
    TRY(check_closed(name, &read->mesh));
    if (!has_lengths)
        memcpy(cell->length, box.size, cell->dim * sizeof(double));
    TRY(fit_box(name, &box, cell, &read->sticks_out));
    place(&read->mesh, stl, &box);
    return judge(read, name, cell);
}

int stl_cell_read(struct stl_cell *read, const struct input *input, struct grid *cell, bool has_lengths)
{
    struct stl stl;
    *read = (struct stl_cell){0};
    int status = stl_read(input, &stl);
    if (status == STARCELL_OK)
        status = make_cell(read, input->name, &stl, cell, has_lengths);
    free(stl.corners);
    return status;
}
