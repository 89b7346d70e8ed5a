/* The export command. Rank 0 passes the design plane by plane from its file to a writer, without the runtime. */
#include "api/plan.h"
#include "io/npy.h"
#include "io/path.h"
#include "io/picture.h"
#include "runtime/ranks.h"

#include <stdlib.h>

struct conversion {
    const char *design, *output;
    struct npy_writer *array; /* one of these two */
    struct picture *picture;
    double *planes;
};

static int check_format(const char *output)
{
    static const char *const reserved[] = {".vti", ".stl", ".html", ".inp"};
    if (path_has_extension(output, ".npy") || path_has_extension(output, ".png"))
        return STARCELL_OK;
    for (size_t i = 0; i < sizeof reserved / sizeof reserved[0]; i++)
        if (path_has_extension(output, reserved[i]))
            return fail(STARCELL_ERR_ARGUMENT,
                        "%s: export to %s is not supported by this version of starcell; use .npy or .png", output,
                        reserved[i]);
    return fail(STARCELL_ERR_ARGUMENT, "%s: the extension chooses the format of an export, and must be .npy or .png",
                output);
}

static int plan_export(struct job *job, const struct conversion *conversion)
{
    if (!conversion->design || !conversion->output)
        return fail(STARCELL_ERR_ARGUMENT, "export: %s is NULL", conversion->design ? "output" : "design");
    TRY(check_format(conversion->output));
    TRY(plan_stored_design(job, conversion->design));
    if (!same_points(design_grid(job->source), &job->grid))
        return fail(STARCELL_ERR_ARGUMENT, "grid.nb_grid_pts is %s, but export writes %s as stored, with %s points",
                    grid_name(&job->grid).text, conversion->design, grid_name(design_grid(job->source)).text);
    const struct named_path output = {"the output", conversion->output};
    const struct named_path inputs[] = {{"the design", conversion->design},
                                        {"the control file", job->request->control}};
    return ranks_self() == 0 ? check_outputs(&output, 1, inputs, 2) : STARCELL_OK;
}

static int convert(const struct job *job, struct conversion *conversion)
{
    enum { BATCH_VALUES = 1 << 20 };
    const struct grid *grid = &job->grid;
    const int batch = 1 + (int)(BATCH_VALUES / grid_plane_points(grid));
    conversion->planes = malloc((size_t)batch * grid_plane_points(grid) * sizeof(double));
    if (!conversion->planes)
        return fail_memory();
    TRY(path_has_extension(conversion->output, ".npy")
            ? npy_create(&conversion->array, conversion->output, grid)
            : picture_create(&conversion->picture, conversion->output, grid));
    for (int first = 0; first < grid->n[0]; first += batch) {
        const int count = batch < grid->n[0] - first ? batch : grid->n[0] - first;
        TRY(design_read(job->source, conversion->planes, first, count));
        TRY(conversion->array ? npy_write(conversion->array, conversion->planes, first, count)
                              : picture_write(conversion->picture, conversion->planes, first, count));
    }
    return conversion->array ? npy_finish(conversion->array) : picture_finish(conversion->picture);
}

static int run_export(struct job *job, starcell_report *report, void *context)
{
    struct conversion *conversion = context;
    TRY(ranks_agree(plan_export(job, conversion)));
    TRY(ranks_agree(ranks_self() == 0 ? convert(job, conversion) : STARCELL_OK));
    return report_add(report,
                      json_pack("{so so so}", "file", report_string(conversion->output), "grid",
                                summary_points(&job->grid), "lengths", report_reals(job->grid.length, job->grid.dim)));
}

int starcell_export(const starcell_settings *settings, const char *design, const char *output, starcell_report **report)
{
    struct conversion conversion = {.design = design, .output = output};
    const int status = job_run((struct command){"export", 0, run_export}, settings, &conversion, report);
    npy_destroy(conversion.array);
    picture_destroy(conversion.picture);
    free(conversion.planes);
    return status;
}
