/* The exports that a part is made from. */
#include "commands/export.h"

#include "commands/checks.h"
#include "io/export/drawing.h"
#include "io/export/stl.h"

#include <math.h>
#include <string.h>

typedef int shape_writer(const char *path, const struct body *body, starcell_report *report);

static int check_parts(const struct job *job, const struct conversion *conversion, const struct parts *parts)
{
    if (parts->count == 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s would be empty: no voxel is solid at this threshold; see --threshold",
                    conversion->output);
    if (!job_has_part(job))
        notice("this is a cell of voxels: its smoothed surface is another shape than the voxels whose numbers are "
               "reported");
    if (parts->dropped > 0)
        notice("left out %zu %s that the block's faces cut loose, with %.2g %% of the solid; a mesh that is to tile "
               "needs --keep-fragments",
               parts->dropped, parts->dropped == 1 ? "fragment" : "fragments",
               100.0 * (double)parts->dropped_voxels / (double)(parts->dropped_voxels + parts->kept_voxels));
    if (parts->count > 1)
        notice("the solid is in %zu separate parts, so it will not print as one", parts->count);
    return STARCELL_OK;
}

static int export_shape(struct job *job, struct conversion *conversion, starcell_report *report, shape_writer *write)
{
    struct body body;
    int status = body_create(&body, &conversion->block, job->request->options[OPTION_KEEP_FRAGMENTS] != NULL);
    if (status == STARCELL_OK)
        status = check_parts(job, conversion, &body.parts);
    if (status == STARCELL_OK)
        status = write(conversion->output, &body, report);
    body_release(&body);
    return status;
}

static int write_mesh(const char *path, const struct body *body, starcell_report *report)
{
    const struct grid grid = block_grid(body->block);
    struct stl_facts facts;
    TRY(stl_write(path, body, &facts));
    return report_add(report, json_pack("{s{so sI sI sI so}}", "mesh", "size", report_reals(grid.length, 3),
                                        "triangles", (json_int_t)facts.triangles, "parts",
                                        (json_int_t)body->parts.count, "dropped_fragments",
                                        (json_int_t)body->parts.dropped, "volume", report_real(facts.volume)));
}

/* Printers and cutters take lengths for millimetres. */
static void remark_on_size(const struct job *job, const struct grid *cell, double smallest)
{
    const double longest = grid_longest_edge(cell);
    const char *unit = job_has_stored_spacing(job) ? design_scan(job->source)->stored->unit : "";
    if (job->request->options[OPTION_CELL_SIZE])
        return;
    if (*unit && strcmp(unit, "mm") != 0)
        notice("the cell's longest edge of %g %s is drawn as %g mm; --cell-size gives another", longest, unit, longest);
    else if (longest <= smallest)
        notice("the cell's longest edge is drawn as %g mm; --cell-size gives another", longest);
}

/* Meshing a graded block takes long, so what would stop it is looked for first. */
static int check_graded_mesh(const struct conversion *conversion)
{
    enum { MANY_TRIANGLES = 5000000 };
    double triangles = 0;
    TRY(stl_check_lengths(&conversion->block));
    TRY(body_estimate_triangles(&conversion->block, &triangles));
    if (triangles > UINT32_MAX)
        return fail(STARCELL_ERR_RESOURCES,
                    "%s would have about %.2g triangles, which is more than an STL can count; give --grade fewer cells",
                    conversion->output, triangles);
    TRY(export_check_disk(conversion, triangles * STL_TRIANGLE_BYTES));
    if (triangles > MANY_TRIANGLES)
        notice("meshing %zu cells takes a while; they will have about %.2g triangles, in %.2g GB",
               grading_cell_count(&conversion->grading), triangles, triangles * STL_TRIANGLE_BYTES / 1e9);
    return STARCELL_OK;
}

int export_mesh(struct job *job, struct conversion *conversion, starcell_report *report)
{
    TRY(conversion->block.grading ? check_graded_mesh(conversion) : STARCELL_OK);
    remark_on_size(job, &conversion->block.cell, 0.5);
    return export_shape(job, conversion, report, write_mesh);
}

static int write_outline(const char *path, const struct body *body, starcell_report *report)
{
    const struct grid grid = block_grid(body->block);
    const struct parts *parts = &body->parts;
    struct drawing_facts facts;
    TRY(drawing_write(path, body, &facts));
    return report_add(report, json_pack("{s{so sI sI sI sI so}}", "outline", "size", report_reals(grid.length, 2),
                                        "points", (json_int_t)facts.points, "parts", (json_int_t)parts->count, "holes",
                                        (json_int_t)(facts.loops - parts->count), "dropped_fragments",
                                        (json_int_t)parts->dropped, "area", report_real(facts.area)));
}

int export_outline(struct job *job, struct conversion *conversion, starcell_report *report)
{
    remark_on_size(job, &conversion->block.cell, 1);
    return export_shape(job, conversion, report, write_outline);
}
