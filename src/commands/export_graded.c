/* What export --grade adds: the wanted values, their checks, and the members that they need. */
#include "commands/export.h"

#include "base/path.h"
#include "commands/cell_options.h"
#include "io/volume/cell_values.h"
#include "settings/keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Neighbours differ too much beyond this share of the family's range, or this ratio of moduli or conductivities. */
static const double STEEPEST_SHARE = 0.5, STEEPEST_RATIO = 3;

struct index_name {
    char text[48];
};

/* As NumPy would take it. */
static struct index_name index_name(const struct cell_values *field, size_t index)
{
    const size_t ny = (size_t)field->cells[1], nz = (size_t)field->cells[2];
    struct index_name name;
    if (field->axes == 3)
        (void)snprintf(name.text, sizeof name.text, "[%zu, %zu, %zu]", index / nz / ny, index / nz % ny, index % nz);
    else if (field->axes == 2)
        (void)snprintf(name.text, sizeof name.text, "[%zu, %zu]", index / ny, index % ny);
    else
        (void)snprintf(name.text, sizeof name.text, "[%zu]", index);
    return name;
}

static int check_values(const struct job *job, const struct cell_values *field, size_t count)
{
    const struct family *family = design_family(job->source);
    for (size_t c = 0; c < count; c++)
        if (!family_holds(family, field->values[c]))
            return fail(STARCELL_ERR_ARGUMENT, "%s holds %.7g at %s, but the family in %s has %s from %.7g to %.7g",
                        job->request->options[OPTION_GRADE], isnan(field->values[c]) ? NAN : field->values[c],
                        index_name(field, c).text, design_name(job->source), family->key, family_lowest(family),
                        family_highest(family));
    return STARCELL_OK;
}

/* Above 1 where the step between two values is too large. */
static double step_size(const struct family *family, bool has_ratios, double a, double b)
{
    const double low = family_clamp(family, fmin(a, b)), high = family_clamp(family, fmax(a, b));
    if (low == high)
        return 0;
    const double by_range = (high - low) / (family_highest(family) - family_lowest(family)) / STEEPEST_SHARE;
    return has_ratios ? fmax(by_range, log(high / low) / log(STEEPEST_RATIO)) : by_range;
}

/* Returns the number of faces across which the values change too much. */
static size_t remark_on_steps(const struct job *job, const struct cell_values *field, size_t count)
{
    const struct family *family = design_family(job->source);
    const bool has_ratios = key_find(family->key)->traits & TRAIT_HAS_UNIT && family_lowest(family) > 0;
    const double *values = field->values;
    size_t faces = 0, pair[2] = {0}, stride = count;
    double worst = 0;
    for (int axis = 0; axis < 3; axis++) {
        const size_t cells = (size_t)field->cells[axis];
        stride /= cells;
        for (size_t c = 0; c < count; c++) {
            const double steep =
                c / stride % cells + 1 < cells ? step_size(family, has_ratios, values[c], values[c + stride]) : 0;
            faces += steep > 1 + 1e-6; /* rounding must not decide for a value such as half the range */
            if (steep > worst) {
                worst = steep;
                pair[0] = c;
                pair[1] = c + stride;
            }
        }
    }
    if (faces > 0)
        notice("in %zu %s the values change too quickly for a cell's stiffness to mean much, most of all from %.4g at "
               "%s to %.4g at %s; spread the change over more cells",
               faces, faces == 1 ? "place" : "places", values[pair[0]], index_name(field, pair[0]).text,
               values[pair[1]], index_name(field, pair[1]).text);
    return faces;
}

/* The grading keeps only the members that its values lie between. */
static int take_range(const struct family *family, struct grading *grading, size_t steep_faces, starcell_report *report)
{
    double range[2] = {INFINITY, -INFINITY};
    for (size_t c = 0; c < grading_cell_count(grading); c++) {
        range[0] = fmin(range[0], grading->values[c]);
        range[1] = fmax(range[1], grading->values[c]);
    }
    const int first = family_locate(family, range[0]).lower, last = family_locate(family, range[1]).upper;
    grading->family = (struct family){family->key, family->values + first, last - first + 1};
    return report_add(report, json_pack("{s{so sI}}", "grade", "range", report_reals(range, 2), "steep_faces",
                                        (json_int_t)steep_faces));
}

int export_take_grading(const struct job *job, struct conversion *conversion, int most_voxels, starcell_report *report)
{
    struct grading *grading = &conversion->grading;
    int most[3];
    for (int axis = 0; axis < 3; axis++)
        most[axis] = most_voxels / job->grid.n[axis];
    struct cell_values field;
    const int status = cell_values_read(&field, job->request->options[OPTION_GRADE], job->grid.dim, most);
    grading->values = field.values;
    TRY(status);
    memcpy(grading->cells, field.cells, sizeof field.cells);
    memcpy(conversion->block.repeat, field.cells, sizeof field.cells);
    conversion->block.grading = grading;
    const size_t count = grading_cell_count(grading);
    TRY(check_values(job, &field, count));
    return take_range(design_family(job->source), grading, remark_on_steps(job, &field, count), report);
}

int export_load_members(struct job *job, struct block *block)
{
    const struct family *family = &block->grading->family;
    const size_t points = grid_points(&block->cell);
    block->has_margins = true;
    TRY(export_allocate(&block->values, (size_t)family->count * points));
    for (int m = 0; m < family->count; m++) {
        /* A view keeps planes of the cell that was chosen before. */
        view_destroy(job->view);
        job->view = NULL;
        design_choose(job->source, family->values[m]);
        TRY(cell_view(job, VIEW_MARGIN));
        TRY(view_read(job->view, block->values + (size_t)m * points, 0, block->cell.n[0]));
    }
    return STARCELL_OK;
}

int export_check_disk(const struct conversion *conversion, double bytes)
{
    const double available = path_free_bytes(conversion->output);
    if (bytes > available)
        return fail(STARCELL_ERR_RESOURCES, "%s would take about %.3g GB, but its disk has %.3g GB free",
                    conversion->output, bytes / 1e9, available / 1e9);
    return STARCELL_OK;
}

int export_graded_voxels(struct job *job, struct conversion *conversion, struct npy_writer *writer)
{
    const struct grid grid = block_grid(&conversion->block);
    const size_t points = grid_plane_points(&grid);
    TRY(export_check_disk(conversion, (double)grid_points(&grid) * sizeof(double)));
    TRY(export_load_members(job, &conversion->block));
    TRY(export_allocate(&conversion->stored, points));
    double *plane = conversion->stored;
    for (int i = 0; i < grid.n[0]; i++) {
        for (int j = 0; j < grid.n[1]; j++)
            block_graded_row(&conversion->block, (const int[]){i, j, 0}, grid.n[2], plane + (size_t)j * grid.n[2]);
        for (size_t p = 0; p < points; p++)
            plane[p] = plane[p] > 0;
        TRY(npy_write(writer, plane, i, 1));
    }
    return npy_finish(writer);
}
