#include "commands/survey.h"

#include "commands/scan_options.h"
#include "geometry/surround.h"
#include "settings/resolve.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The lines of a scan's census, as the densities that the job makes of them before it inverts them. */
struct samples {
    const struct job *job;
    const struct scan_facts *scan;
    struct lines lines[3];
};

static int take_samples(struct samples *samples)
{
    const struct job *job = samples->job;
    const double threshold = cell_threshold(job);
    for (int axis = 0; axis < samples->scan->grid.dim; axis++) {
        const struct lines *stored = &samples->scan->census.lines[axis];
        struct lines *lines = &samples->lines[axis];
        const size_t count = lines_size(stored);
        *lines = *stored;
        lines->values = malloc(count * sizeof(double));
        if (!lines->values)
            return fail_memory();
        memcpy(lines->values, stored->values, count * sizeof(double));
        value_rule_apply(design_rule(job->source), lines->values, count);
        for (size_t s = 0; s < count && job->request->options[OPTION_THRESHOLD]; s++)
            lines->values[s] = lines->values[s] > threshold;
    }
    return STARCELL_OK;
}

/* Gives the text as a notice, and frees it. */
static int notice_text(struct text *text)
{
    char *line = NULL;
    TRY(text_finish(text, &line));
    notice("%s", line);
    free(line);
    return STARCELL_OK;
}

static double grey_share(const double *densities, size_t count)
{
    size_t greys = 0;
    for (size_t s = 0; s < count; s++)
        greys += densities[s] > 0.02 && densities[s] < 0.98;
    return (double)greys / (double)count;
}

static int remark_on_greys(const struct job *job, double share, enum greys greys)
{
    const struct scan_facts *scan = design_scan(job->source);
    const double exponent = job->plan.material.simp_exponent;
    if (share <= 0.01 || greys == GREYS_ARE_A_START || (exponent == 1 && greys != GREYS_ARE_CUT))
        return STARCELL_OK;
    struct text text = {0};
    text_add(&text, "about %.0f %% of the values are grey, and ", 100 * share);
    if (greys == GREYS_ARE_CUT)
        text_add(&text, "the solid is cut from them at %g. For another level, give --threshold",
                 design_rule(job->source)->white / 2);
    else
        text_add(&text,
                 "SIMP gives them the stiffness of density^%g. For the solid part that would be made, give "
                 "--threshold",
                 exponent);
    if (scan && scan->stored->kind != SCAN_ARRAY) {
        text_add(&text, ", or --label; %s holds ", design_name(job->source));
        describe_values(&text, &scan->census);
    }
    return notice_text(&text);
}

static int survey_result(const struct job *job)
{
    enum { PLANES = 31 };
    const struct grid *grid = design_grid(job->source);
    const int planes = (int)fmin(grid->n[0], PLANES);
    double *values = calloc(grid_plane_points(grid), sizeof *values), share = 0;
    int status = values ? STARCELL_OK : fail_memory();
    for (int p = 0; p < planes && status == STARCELL_OK; p++) {
        status = design_read(job->source, values, (int)((p + 0.5) * grid->n[0] / planes), 1);
        share += grey_share(values, grid_plane_points(grid)) / planes;
    }
    free(values);
    return status == STARCELL_OK ? remark_on_greys(job, share, GREYS_ARE_SOLVED) : status;
}

static int remark_on_range(const struct job *job, const struct scan_facts *scan)
{
    char *const *options = job->request->options;
    const struct census *census = &scan->census;
    const struct value_rule *rule = design_rule(job->source);
    const double threshold = cell_threshold(job), largest = census->high / rule->white;
    const bool inverted = options[OPTION_INVERT] != NULL;
    struct text text = {0};
    if (options[OPTION_THRESHOLD] && (threshold < census->low || threshold >= census->high))
        text_add(&text, "the cell is all %s: the threshold %g lies outside the design's values, for ",
                 (threshold < census->low) != inverted ? "solid" : "void", threshold);
    else if (rule->gives_density && !rule->is_mask && largest > 0 && largest <= 0.02)
        text_add(&text,
                 "the densities reach only about %.2g, so the cell is nearly %s; give --threshold or --label, for ",
                 largest, inverted ? "solid" : "void");
    else if (census->count == 1 && (scan->stored->kind != SCAN_ARRAY || options[OPTION_CROP]))
        text_add(&text, "the cell has no structure, for %s", options[OPTION_CROP] ? "the crop of " : "");
    else
        return STARCELL_OK;
    text_add(&text, "%s holds ", design_name(job->source));
    describe_values(&text, census);
    return notice_text(&text);
}

static void remark_on_spacing(const struct job *job, const struct scan_facts *scan, enum greys greys)
{
    const struct grid *stored = &scan->grid;
    const int last = stored->dim - 1;
    if (job_has_stored_spacing(job) && scan->spacing_is_guessed)
        notice(
            "%s does not give the size of a voxel along every axis, so a voxel is taken to be %g long along %c where "
            "it is %g along x; --voxel-size gives another",
            design_name(job->source), grid_spacing(stored, last), 'x' + last, grid_spacing(stored, 0));
    for (int axis = 1; axis <= last && greys == GREYS_ARE_A_START && scan->has_spacing; axis++) {
        const double own = stored->length[axis] / stored->length[0],
                     used = job->grid.length[axis] / job->grid.length[0];
        if (fabs(own / used - 1) > 1e-3) {
            notice("%s is stretched to fit grid.domain_lengths: its edge along %c is %g times that along x, and "
                   "becomes %g times",
                   design_name(job->source), 'x' + axis, own, used);
            return;
        }
    }
}

/* Leaves the shares of the void, or of the solid. A 2D cell is its own silhouette. */
static struct silhouette look_along(const struct samples *samples, int axis, bool of_void, double *shares)
{
    const int dim = samples->scan->grid.dim;
    const struct lines *lines = &samples->lines[dim == 2 ? 1 : axis];
    const struct silhouette silhouette = {{lines->counts[axis_across(axis, 0)], lines->counts[axis_across(axis, 1)]},
                                          shares};
    const int length = lines->counts[axis];
    for (int line = 0; line < silhouette.n[0] * silhouette.n[1]; line++) {
        double sum = 0;
        for (int s = 0; s < length; s++)
            sum += (lines->values[(size_t)line * length + s] > 0.5) != of_void;
        shares[line] = sum / length;
    }
    return silhouette;
}

static int suggest_crop(const struct samples *samples, int along, const struct sample_outline *outline, bool as_solid)
{
    const struct scan_facts *scan = samples->scan;
    struct crop crop = scan->crop;
    for (int which = 0; which < 2; which++) {
        const int axis = axis_across(along, which), place = scan->crop_axis[axis];
        crop.end[place] = crop.first[place] + (int64_t)floor(outline->inside[which][1] * scan->grid.n[axis]);
        crop.first[place] += (int64_t)ceil(outline->inside[which][0] * scan->grid.n[axis]);
    }
    struct text text = {0};
    text_add(&text, "%s seems to show a %ssample with air around it, and that air counts as %s; --crop ",
             design_name(samples->job->source), outline->is_round ? "round " : "", as_solid ? "solid" : "pores");
    for (int axis = 0; axis < crop.axes; axis++)
        text_add(&text, "%s%" PRId64 ":%" PRId64, axis ? "," : "", crop.first[axis], crop.end[axis]);
    text_add(&text, " lies inside the sample");
    return notice_text(&text);
}

/* Solid around a ring of pores is air too, where the pores have the higher value. A plain round hole is not. */
static bool has_both_phases(const struct silhouette *silhouette, const struct sample_outline *outline)
{
    const int *n = silhouette->n;
    double sum = 0, count = 0;
    for (int i = (int)(outline->inside[0][0] * n[0]); i < outline->inside[0][1] * n[0]; i++)
        for (int j = (int)(outline->inside[1][0] * n[1]); j < outline->inside[1][1] * n[1]; j++) {
            sum += silhouette->shares[i * n[1] + j];
            count++;
        }
    return sum < 0.95 * count;
}

static int remark_on_surround(const struct samples *samples)
{
    const struct job *job = samples->job;
    const int dim = samples->scan->grid.dim;
    const bool inverted = job->request->options[OPTION_INVERT] != NULL;
    size_t room = 1;
    for (int axis = 0; axis < dim; axis++)
        room += lines_size(&samples->lines[axis]);
    double *shares = calloc(room, sizeof *shares);
    if (!shares)
        return fail_memory();
    int status = STARCELL_OK;
    bool found = false;
    for (int as_solid = 0; as_solid < 2 && !found; as_solid++)
        for (int along = 2; along >= (dim == 2 ? 2 : 0) && !found; along--) {
            const struct silhouette silhouette = look_along(samples, along, as_solid != inverted, shares);
            struct sample_outline outline;
            found = find_sample(&silhouette, &outline) &&
                    (!as_solid || (outline.is_round && has_both_phases(&silhouette, &outline)));
            if (found)
                status = suggest_crop(samples, along, &outline, as_solid);
        }
    free(shares);
    return status;
}

/* The mean difference between a layer across the lines and the next one, periodically. */
static double layer_step(const struct lines *lines, int layers, int layer)
{
    double sum = 0;
    for (size_t start = 0; start < lines_size(lines); start += layers)
        sum += fabs(lines->values[start + layer] - lines->values[start + (layer + 1) % layers]);
    return sum * layers / (double)lines_size(lines);
}

/* In a periodic cell the step between the faces is like those inside. */
static bool faces_differ(const struct lines *lines, int layers)
{
    double inside = 0;
    for (int layer = 0; layer < layers - 1; layer++)
        inside = fmax(inside, layer_step(lines, layers, layer));
    return layer_step(lines, layers, layers - 1) > 1.5 * inside + 0.02;
}

static void remark_on_faces(const struct samples *samples, enum greys greys)
{
    const struct grid *grid = &samples->scan->grid;
    unsigned axes = 0;
    for (int axis = 0; axis < grid->dim; axis++)
        axes |= (unsigned)faces_differ(&samples->lines[axis], grid->n[axis]) << axis;
    if (axes && !samples->job->request->options[OPTION_MIRROR])
        notice("opposite faces do not match along %s. The cell is taken as periodic, so the seam makes it too soft; "
               "%s mends that",
               axes_name(axes), greys == GREYS_ARE_A_START ? "`starcell export --mirror`" : "--mirror");
}

static int survey_scan(struct samples *samples, enum greys greys)
{
    const struct job *job = samples->job;
    TRY(take_samples(samples));
    TRY(remark_on_range(job, samples->scan));
    const double share = grey_share(samples->lines[0].values, lines_size(&samples->lines[0]));
    TRY(remark_on_greys(job, share, greys));
    remark_on_spacing(job, samples->scan, greys);
    /* A void with some stiffness is the matrix of a composite, and a grey array is a design. */
    if (job->plan.material.void_ratio <= USUAL_VOID_RATIO && (samples->scan->stored->kind != SCAN_ARRAY || share == 0))
        TRY(remark_on_surround(samples));
    remark_on_faces(samples, greys);
    return STARCELL_OK;
}

int survey_design(const struct job *job, enum greys greys)
{
    struct samples samples = {.job = job, .scan = job->source ? design_scan(job->source) : NULL};
    if (!samples.scan)
        return greys == GREYS_ARE_SOLVED && !design_is_part(job->source) && !job->request->options[OPTION_THRESHOLD]
                   ? survey_result(job)
                   : STARCELL_OK;
    const int status = survey_scan(&samples, greys);
    for (int axis = 0; axis < 3; axis++)
        free(samples.lines[axis].values);
    return status;
}
