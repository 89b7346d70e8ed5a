#include "commands/survey.h"

#include "commands/scan_options.h"
#include "commands/survey_air.h"
#include "settings/resolve.h"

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
    return text_to_notice(&text);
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
        text_add(&text, "the cell is all %s: the threshold %g lies outside the design's values",
                 (threshold < census->low) != inverted ? "solid" : "void", threshold);
    else if (is_graded(rule) && largest > 0 && largest <= 0.02)
        text_add(&text, "the densities reach only about %.2g, so the cell is nearly %s; give --threshold or --label",
                 largest, inverted ? "solid" : "void");
    else if (census->count == 1 && (scan->stored->kind != SCAN_ARRAY || options[OPTION_CROP]))
        text_add(&text, "the cell has no structure");
    else
        return STARCELL_OK;
    text_add(&text, ". The %s holds ", options[OPTION_CROP] ? "crop" : "input");
    describe_values(&text, census);
    return text_to_notice(&text);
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

/* The mean difference between a layer across the lines and the next one, periodically. Two phases differ by 1. */
static double layer_step(const struct lines *lines, int layers, int layer)
{
    double sum = 0;
    for (size_t start = 0; start < lines_size(lines); start += layers)
        sum += fmin(1, fabs(lines->values[start + layer] - lines->values[start + (layer + 1) % layers]));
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
        TRY(survey_air(job, samples->lines));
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
