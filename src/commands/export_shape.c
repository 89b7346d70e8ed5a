/* The exports that a part is made from. */
#include "commands/export.h"

#include "commands/cell_options.h"
#include "io/export/stl.h"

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
        notice("left out %zu %s that the block's faces cut loose, with %.2g %% of the solid; see --keep-fragments",
               parts->dropped, parts->dropped == 1 ? "fragment" : "fragments",
               100.0 * (double)parts->dropped_voxels / (double)(parts->dropped_voxels + parts->kept_voxels));
    if (parts->count > 1)
        notice("the solid is in %zu separate parts, so it will not print as one", parts->count);
    return STARCELL_OK;
}

static int export_shape(struct job *job, struct conversion *conversion, starcell_report *report, shape_writer *write)
{
    TRY(export_load_surface(job, &conversion->block));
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

int export_mesh(struct job *job, struct conversion *conversion, starcell_report *report)
{
    return export_shape(job, conversion, report, write_mesh);
}
