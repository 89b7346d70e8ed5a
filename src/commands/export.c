/* The export command. All ranks share the solves that a format needs; rank 0 alone holds the cell and writes it. */
#include "commands/export.h"

#include "base/path.h"
#include "commands/cell_options.h"
#include "commands/checks.h"
#include "commands/commands.h"
#include "commands/input_summary.h"
#include "commands/part_input.h"
#include "commands/phase_input.h"
#include "commands/prism.h"
#include "commands/strength_input.h"
#include "commands/strength_report.h"
#include "commands/survey.h"
#include "geometry/pieces.h"
#include "io/export/card.h"
#include "io/export/colours.h"
#include "io/export/picture.h"
#include "io/export/stl.h"
#include "io/export/vti.h"
#include "physics/matrix.h"
#include "runtime/machine/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int load_view(struct job *job, struct block *block, enum view_values values)
{
    TRY(cell_view(job, values));
    block->has_margins = values == VIEW_MARGIN;
    memcpy(block->cell.n, view_grid(job->view)->n, sizeof block->cell.n);
    TRY(export_allocate(&block->values, grid_points(&block->cell)));
    return view_read(job->view, block->values, 0, block->cell.n[0]);
}

static int load_densities(struct job *job, struct block *block)
{
    return load_view(job, block, job->request->options[OPTION_THRESHOLD] ? VIEW_SOLID : VIEW_DENSITY);
}

/* Fills the block with margins: a part's level set, or a voxel cell's, smoothed. */
static int load_surface(struct job *job, struct block *block)
{
    if (block->grading)
        return export_load_members(job, block);
    TRY(load_view(job, block, VIEW_MARGIN));
    return job_has_part(job) ? STARCELL_OK : block_smooth(block);
}

static int load_phases(struct job *job, struct block *block, starcell_report *report)
{
    const struct phases *phases = job->plan.material.phases;
    TRY(load_view(job, block, VIEW_DENSITY));
    block->phases = malloc(grid_points(&block->cell));
    if (!block->phases)
        return fail_memory();
    for (size_t v = 0; v < grid_points(&block->cell); v++)
        block->phases[v] = (unsigned char)coded_phase(block->values[v]);
    free(block->values);
    block->values = NULL;
    json_t *colours = json_array();
    for (int p = 0; p < phases->count; p++)
        if (!phase_is_empty(&phases->at[p]))
            colours = report_append(colours, json_pack("{sf ss}", "label", phases->at[p].label, "colour",
                                                       colour_name(phase_colour(p)).text));
    return report_add(report, json_pack("{so}", "colours", colours));
}

static int load_picture(struct job *job, struct conversion *conversion, starcell_report *report)
{
    struct block *block = &conversion->block;
    if (job->plan.material.phases && !conversion->strength.map.values)
        TRY(load_phases(job, block, report));
    if (block->cell.dim == 2 && !job_has_part(job))
        return job->plan.material.phases ? load_view(job, block, VIEW_SOLID) : load_densities(job, block);
    TRY(load_surface(job, block));
    for (size_t v = 0; v < grid_points(&block->cell); v++)
        if (block->values[v] > 0)
            return STARCELL_OK;
    notice("the picture is empty: no voxel is solid at the threshold %g; see --threshold", cell_threshold(job));
    return STARCELL_OK;
}

/* An array needs no whole cell: each batch of planes is read, tiled and written. */
static int stream_array(struct job *job, struct conversion *conversion, struct npy_writer *writer)
{
    enum { BATCH_VALUES = 1 << 22 };
    struct block *block = &conversion->block;
    const struct grid grid = block_grid(block);
    const int planes = block->cell.n[0],
              batch = (int)fmin(planes, 1 + (double)BATCH_VALUES / (double)grid_plane_points(&job->grid));
    TRY(export_allocate(&block->values, batch * grid_plane_points(&block->cell)));
    TRY(export_allocate(&conversion->stored, grid_plane_points(&grid)));
    for (int i = 0; i < grid.n[0]; i++) {
        const int plane = i % planes, count = (int)fmin(batch, planes - plane);
        if (plane % batch == 0)
            TRY(job->view ? view_read(job->view, block->values, plane, count)
                          : design_read(job->source, block->values, plane, count));
        if (plane % batch == 0 && job->plan.material.phases)
            codes_to_labels(job->plan.material.phases, block->values, count * grid_plane_points(&block->cell));
        const bool is_tiled = grid_plane_points(&grid) > grid_plane_points(&block->cell);
        for (int j = 0; j < grid.n[1] && is_tiled; j++)
            for (int k = 0; k < grid.n[2]; k++)
                conversion->stored[j * grid.n[2] + k] = block_value(block, plane % batch, j, k);
        TRY(npy_write(writer, is_tiled ? conversion->stored : block->values + plane % batch * grid_plane_points(&grid),
                      i, 1));
    }
    return npy_finish(writer);
}

static int export_array(struct job *job, struct conversion *conversion, starcell_report *report)
{
    (void)report;
    const struct grid grid = block_grid(&conversion->block);
    struct npy_writer *writer = NULL;
    TRY(npy_create(&writer, conversion->output, &grid));
    const int status = (conversion->block.grading ? export_graded_voxels : stream_array)(job, conversion, writer);
    npy_destroy(writer);
    return status;
}

static int export_image_data(struct job *job, struct conversion *conversion, starcell_report *report)
{
    (void)report;
    struct block nodes = conversion->block;
    if (job->plan.space == DESIGN_NODAL) {
        TRY(export_allocate(&conversion->stored, grid_points(&job->grid)));
        TRY(design_read(job->source, conversion->stored, 0, job->grid.n[0]));
        nodes.values = conversion->stored;
    }
    TRY(load_densities(job, &conversion->block));
    const struct phases *phases = job->plan.material.phases;
    if (phases)
        codes_to_labels(phases, conversion->block.values, grid_points(&job->grid));
    return vti_write(conversion->output, phases ? "label" : "density", &conversion->block,
                     nodes.values ? &nodes : NULL);
}

static int export_stl(struct job *job, struct conversion *conversion, starcell_report *report)
{
    TRY(load_surface(job, &conversion->block));
    return export_mesh(job, conversion, report);
}

static int export_drawing(struct job *job, struct conversion *conversion, starcell_report *report)
{
    if (job->grid.dim == 3)
        return fail(STARCELL_ERR_ARGUMENT, "%s would be the outline of a 2D cell, but %s has %s points; use .stl",
                    conversion->output, conversion->design, grid_name(&job->grid).text);
    TRY(load_surface(job, &conversion->block));
    return export_outline(job, conversion, report);
}

static int export_picture(struct job *job, struct conversion *conversion, starcell_report *report)
{
    TRY(load_picture(job, conversion, report));
    TRY(export_choose_paint(conversion, report));
    return picture_write(conversion->output, &conversion->block, export_paint(conversion));
}

static int export_report(struct job *job, struct conversion *conversion, starcell_report *report)
{
    TRY(load_picture(job, conversion, report));
    TRY(export_choose_paint(conversion, report));
    return export_page(job, conversion, report);
}

static int export_card(struct job *job, struct conversion *conversion, starcell_report *report)
{
    (void)report;
    if (conversion->solid.volume_fraction == 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s would describe empty space: no voxel is solid at the threshold %g",
                    conversion->output, cell_threshold(job));
    const struct voigt_matrix expansion = summary_resolved_expansion(&conversion->material, &conversion->solid);
    return card_write(conversion->output,
                      &(struct card){&conversion->material, &conversion->solid,
                                     job_has_part(job) ? &conversion->geometry : NULL,
                                     card_needs_prism(&conversion->material) ? &conversion->prism : NULL,
                                     !matrix_is_complete(job->grid.dim, &expansion)});
}

enum {
    REPEATS = OPTION_BIT(OPTION_REPEAT),
    SCALES = OPTION_BIT(OPTION_CELL_SIZE),
    EXTRUDES = OPTION_BIT(OPTION_THICKNESS),
    CUTS = OPTION_BIT(OPTION_KEEP_FRAGMENTS),
    GRADES = OPTION_BIT(OPTION_GRADE)
};
enum solves { NO_SOLVES, SOLVES_SOLID, SOLVES_BOTH };

static const struct format {
    const char *extension;
    int (*write)(struct job *job, struct conversion *conversion, starcell_report *report);
    unsigned options;
    bool is_picture; /* is tiled unless --repeat says otherwise */
    enum solves solves;
} formats[] = {
    {".npy", export_array, REPEATS | GRADES, false, NO_SOLVES},
    {".vti", export_image_data, REPEATS | SCALES, false, NO_SOLVES},
    {".stl", export_stl, REPEATS | GRADES | SCALES | EXTRUDES | CUTS, false, NO_SOLVES},
    {".svg", export_drawing, REPEATS | GRADES | SCALES | CUTS, false, NO_SOLVES},
    {".dxf", export_drawing, REPEATS | GRADES | SCALES | CUTS, false, NO_SOLVES},
    {".png", export_picture, REPEATS | GRADES, true, NO_SOLVES},
    {".html", export_report, REPEATS, true, SOLVES_BOTH},
    {".inp", export_card, 0, false, SOLVES_SOLID},
};

static const struct format *find_format(const char *output)
{
    for (size_t f = 0; f < sizeof formats / sizeof formats[0]; f++)
        if (path_has_extension(output, formats[f].extension))
            return &formats[f];
    return NULL;
}

static int take_repeat(const struct job *job, struct conversion *conversion)
{
    struct block *block = &conversion->block;
    const int dim = job->grid.dim;
    const double usual = !conversion->format->is_picture ? 1 : dim == 2 ? 3 : 2;
    double repeat[3] = {usual, usual, usual};
    TRY(request_numbers(job->request, OPTION_REPEAT, NUMBERS_COUNTS, dim, repeat));
    for (int axis = 0; axis < 3; axis++) {
        if (axis < dim && job->request->options[OPTION_REPEAT] && repeat[axis] * job->grid.n[axis] > MAX_AXIS_POINTS)
            return fail(STARCELL_ERR_ARGUMENT, "--repeat gives %g voxels along %c; the most is %d",
                        repeat[axis] * job->grid.n[axis], 'x' + axis, MAX_AXIS_POINTS);
        block->repeat[axis] = axis < dim && conversion->format->options & REPEATS ? (int)repeat[axis] : 1;
    }
    const struct grid grid = block_grid(block);
    if (!conversion->format->is_picture && grid_plane_points(&grid) > MAX_PLANE_POINTS)
        return fail(STARCELL_ERR_ARGUMENT, "--repeat gives %s voxels; ny times nz is at most %d", grid_name(&grid).text,
                    MAX_PLANE_POINTS);
    return STARCELL_OK;
}

static int check_grade_options(const struct job *job, const struct conversion *conversion)
{
    static const struct {
        enum option option;
        const char *reason;
    } rivals[] = {{OPTION_REPEAT, "the array's shape gives the number of cells"},
                  {OPTION_AT, "the array gives each cell its value"},
                  {OPTION_THRESHOLD, "a graded block is made of smooth parts, not of their voxels"}};
    if (!(conversion->format->options & GRADES))
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s: --grade writes .stl, .svg, .dxf, .png or .npy; for %s, take one cell with --at",
                    conversion->output, conversion->format->extension);
    for (size_t r = 0; r < sizeof rivals / sizeof rivals[0]; r++)
        if (job->request->options[rivals[r].option])
            return fail(STARCELL_ERR_ARGUMENT, "--%s does not go with --grade: %s",
                        request_option_name(rivals[r].option), rivals[r].reason);
    return STARCELL_OK;
}

static int take_grading(const struct job *job, struct conversion *conversion, starcell_report *report)
{
    const struct format *format = conversion->format;
    TRY(export_take_grading(job, conversion, format->write == export_stl ? STL_MOST_GRADED_VOXELS : MAX_AXIS_POINTS,
                            report));
    const struct grid grid = block_grid(&conversion->block);
    if (format->write == export_array && grid_plane_points(&grid) > MAX_PLANE_POINTS)
        return fail(STARCELL_ERR_ARGUMENT, "--grade gives %s voxels; ny times nz is at most %d", grid_name(&grid).text,
                    MAX_PLANE_POINTS);
    if (format->is_picture && job_has_loads(job))
        notice("the picture of a graded block shows no stress; --at gives that of one cell");
    return STARCELL_OK;
}

static int take_size(const struct job *job, struct conversion *conversion)
{
    struct grid *cell = &conversion->block.cell;
    const double longest = grid_longest_edge(cell);
    double size = longest;
    TRY(request_numbers(job->request, OPTION_CELL_SIZE, NUMBERS_POSITIVE, 1, &size));
    double thickness = size / 10;
    TRY(request_numbers(job->request, OPTION_THICKNESS, NUMBERS_POSITIVE, 1, &thickness));
    if (cell->dim == 3 && job->request->options[OPTION_THICKNESS])
        return fail(STARCELL_ERR_ARGUMENT, "--thickness extrudes a 2D cell, but %s has %s points; use --repeat",
                    conversion->design, grid_name(cell).text);
    for (int axis = 0; axis < cell->dim && conversion->format->options & SCALES; axis++)
        cell->length[axis] *= size / longest;
    if (cell->dim == 2)
        cell->length[2] = thickness;
    return STARCELL_OK;
}

static int plan_export(struct job *job, struct conversion *conversion, starcell_report *report)
{
    if (!conversion->design || !conversion->output)
        return fail(STARCELL_ERR_ARGUMENT, "export: %s is NULL", conversion->design ? "output" : "design");
    if (!conversion->format)
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s: the extension chooses the format of an export, and must be .npy, .vti, .stl, .svg, .dxf, "
                    ".png, .html or .inp",
                    conversion->output);
    const char *field = job->request->options[OPTION_GRADE];
    TRY(field ? check_grade_options(job, conversion) : STARCELL_OK);
    const bool may_show_stress =
        conversion->format->is_picture && !settings_at_default(&job->settings, "strength.stress");
    TRY(choose_phases(job, conversion->format->solves != NO_SOLVES || may_show_stress));
    TRY(open_source(job, conversion->design, NULL, conversion->format->write == export_array));
    TRY(settle_cell(job));
    if (!same_points(job_stored_grid(job), &job->grid))
        return fail(STARCELL_ERR_ARGUMENT, "grid.nb_grid_pts is %s, but export writes %s as stored, with %s points",
                    grid_name(&job->grid).text, conversion->design, grid_name(job_stored_grid(job)).text);
    if (conversion->format->write != export_array && conversion->format->write != export_image_data)
        TRY(check_some_solid(job, conversion->output));
    conversion->block.cell = job->grid;
    TRY(field ? take_grading(job, conversion, report) : take_repeat(job, conversion));
    TRY(take_size(job, conversion));
    for (enum option option = OPTION_REPEAT; option <= OPTION_KEEP_FRAGMENTS; option++)
        if (job->request->options[option] && !(conversion->format->options & OPTION_BIT(option)))
            notice("--%s has no effect on a %s file", request_option_name(option), conversion->format->extension);
    const struct named_path output = {"the output", conversion->output};
    const struct named_path inputs[] = {
        {"the design", conversion->design}, {"the control file", job->request->control}, {"--grade", field}};
    TRY(ranks_self(job->ranks) == 0 ? check_outputs(&output, 1, inputs, 3) : STARCELL_OK);
    const struct format *format = conversion->format;
    const bool cuts =
        format->options & CUTS || format->solves != NO_SOLVES || (format->is_picture && job->grid.dim == 3);
    return survey_design(job, cuts ? GREYS_ARE_CUT : GREYS_ARE_COPIED);
}

static int homogenize(struct job *job, const struct model_options *options, struct evaluation *evaluation)
{
    const struct model_options least = job_prefer_octant(job, *options);
    TRY(job_create_model(job, &least));
    TRY(job_load_design(job));
    return job_homogenize(job, NULL, evaluation);
}

static int solve(struct job *job, struct conversion *conversion, starcell_report *report)
{
    const struct model_options grey = plan_model(&job->plan, USE_TENSORS, &job->costs);
    const struct model_options solid = plan_thresholded_model(&job->plan, &job->costs);
    conversion->material = solid.problem.material;
    conversion->has_grey =
        conversion->format->solves == SOLVES_BOTH && !job->request->options[OPTION_THRESHOLD] && !job_has_part(job);
    TRY(job_start_runtime(job));
    if (conversion->has_grey)
        TRY(homogenize(job, &grey, &conversion->grey));
    TRY(ranks_agree(job->ranks, cell_view(job, VIEW_SOLID)));
    if (job_has_part(job)) {
        TRY(part_input_homogenize(job, &conversion->solid, &conversion->geometry));
        TRY(report_add(report, summary_geometry(&conversion->geometry)));
    } else {
        struct pieces pieces = {0};
        TRY(homogenize(job, &solid, &conversion->solid));
        if (conversion->format->solves == SOLVES_BOTH)
            TRY(pieces_count(job->design, job->grid.dim, PHASE_SOLID, &pieces));
        conversion->geometry.pieces = pieces.count;
    }
    return report_add(report, summary_cell(&conversion->material, &conversion->solid));
}

/* A composite has no 0/1 cell to stand in for it. */
static int solve_composite(struct job *job, struct conversion *conversion, starcell_report *report)
{
    const struct model_options options = plan_model(&job->plan, USE_TENSORS, &job->costs);
    conversion->material = job->plan.material;
    TRY(job_start_runtime(job));
    TRY(ranks_agree(job->ranks, cell_view(job, VIEW_DENSITY)));
    TRY(homogenize(job, &options, &conversion->solid));
    if (conversion->format->write == export_card && card_needs_prism(&conversion->material))
        TRY(homogenize_prism(job, &conversion->prism));
    return report_add(report, summary_cell(&conversion->material, &conversion->solid));
}

/* A picture alone does not show buckling, so it is spared that analysis. */
static int solve_strength(struct job *job, struct conversion *conversion, starcell_report *report)
{
    const bool is_picture_alone = conversion->format->solves == NO_SOLVES;
    struct plan analysed = job->plan;
    if (is_picture_alone) {
        analysed.target.loading.buckling = false;
        TRY(job_start_runtime(job));
    }
    TRY(strength_input_analyse(job, analysed.target.loading.buckling, true, &conversion->strength));
    conversion->solid.peak_stress = strength_highest_peak(&conversion->strength);
    return ranks_agree(job->ranks, report_add(report, strength_report(&analysed, &conversion->strength)));
}

static int run_export(struct job *job, starcell_report *report, void *closure)
{
    struct conversion *conversion = closure;
    TRY(ranks_agree(job->ranks, plan_export(job, conversion, report)));
    if (conversion->format->solves != NO_SOLVES)
        TRY((job->plan.material.phases ? solve_composite : solve)(job, conversion, report));
    if (conversion->format->is_picture && job_has_loads(job) && !conversion->block.grading)
        TRY(solve_strength(job, conversion, report));
    TRY(ranks_agree(job->ranks,
                    ranks_self(job->ranks) == 0 ? conversion->format->write(job, conversion, report) : STARCELL_OK));
    TRY(report_add(report, input_summary(job)));
    const int *repeat = conversion->block.repeat;
    return report_add(
        report,
        json_pack("{so so so so}", "file", report_string(conversion->output), "grid", summary_points(&job->grid),
                  "lengths", report_reals(conversion->block.cell.length, job->grid.dim), "repeat",
                  summary_points(&(struct grid){job->grid.dim, {repeat[0], repeat[1], repeat[2]}, {0}, false})));
}

int command_export(const starcell_settings *request, const char *design, const char *output, starcell_report *report)
{
    struct conversion conversion = {.design = design, .output = output, .format = output ? find_format(output) : NULL};
    const struct command command = {"export", CELL_OPTIONS | REPEATS | GRADES | SCALES | EXTRUDES | CUTS, run_export};
    const int status = job_run(command, request, &conversion, report);
    free(conversion.block.values);
    free(conversion.block.phases);
    free(conversion.grading.values);
    free(conversion.stored);
    strength_release(&conversion.strength);
    return status;
}
