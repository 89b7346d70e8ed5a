#include "commands/survey.h"

#include "base/text.h"
#include "runtime/machine/ranks.h"

#include <math.h>
#include <stdlib.h>

/* Each axis is judged by about this many lines along it, so that the survey costs nothing beside the solves. */
enum { LINES_PER_EDGE = 31, MAX_LINES = LINES_PER_EDGE * LINES_PER_EDGE, MAX_SAMPLES = 1 << 22 };

struct lines {
    const struct grid *grid;
    int axis;
    int counts[3];   /* samples along each axis */
    double *samples; /* in C order */
};

static int sampled_index(const struct lines *lines, int axis, int sample)
{
    return (int)((sample + 0.5) * lines->grid->n[axis] / lines->counts[axis]);
}

static size_t sample_count(const struct lines *lines)
{
    return (size_t)lines->counts[0] * lines->counts[1] * lines->counts[2];
}

static int take_samples(void *values, int first, int count, void *closure)
{
    const struct lines *lines = closure;
    const int *counts = lines->counts;
    for (int a = 0; a < counts[0]; a++) {
        const int i = sampled_index(lines, 0, a) - first;
        if (i < 0 || i >= count)
            continue;
        const double *plane = (const double *)values + i * grid_plane_points(lines->grid);
        double *sample = lines->samples + (size_t)a * counts[1] * counts[2];
        for (int b = 0; b < counts[1]; b++)
            for (int c = 0; c < counts[2]; c++)
                *sample++ = plane[sampled_index(lines, 1, b) * lines->grid->n[2] + sampled_index(lines, 2, c)];
    }
    return STARCELL_OK;
}

/* The mean difference between a layer across the axis and the next one, periodically. */
static double layer_step(const struct lines *lines, int layer)
{
    size_t stride = 1;
    for (int axis = lines->axis + 1; axis < 3; axis++)
        stride *= (size_t)lines->counts[axis];
    const int layers = lines->counts[lines->axis];
    double sum = 0;
    for (size_t start = 0; start < sample_count(lines); start += stride * layers)
        for (size_t s = start; s < start + stride; s++)
            sum += fabs(lines->samples[s + stride * layer] - lines->samples[s + stride * ((layer + 1) % layers)]);
    return sum * layers / (double)sample_count(lines);
}

/* In a periodic cell the step between the faces is like those inside. */
static bool faces_differ(const struct lines *lines)
{
    const int last = lines->counts[lines->axis] - 1;
    double inside = 0;
    for (int layer = 0; layer < last; layer++)
        inside = fmax(inside, layer_step(lines, layer));
    return layer_step(lines, last) > 1.5 * inside + 0.02;
}

static void remark_on_values(const struct job *job, const struct lines *lines)
{
    const size_t count = sample_count(lines);
    size_t greys = 0;
    double largest = 0;
    for (size_t s = 0; s < count; s++) {
        greys += lines->samples[s] > 0.02 && lines->samples[s] < 0.98;
        largest = fmax(largest, lines->samples[s]);
    }
    if (largest > 0 && largest <= 0.02)
        notice("the densities reach only about %.2g, so the cell is nearly void. For a mask of 0 and 1 in a picture of "
               "8 or "
               "16 bits, give --threshold 0.5",
               largest);
    const double exponent = job->plan.material.simp_exponent;
    if (exponent != 1 && 100 * greys > count)
        notice("about %.0f %% of the values are grey, and SIMP gives them the stiffness of density^%g. For the solid "
               "part that would be made, give --threshold",
               100.0 * (double)greys / (double)count, exponent);
}

static int survey_axis(const struct job *job, int axis, bool *mismatch)
{
    const struct grid *grid = &job->model->options.problem.grid;
    struct lines lines = {grid, axis, {0}, NULL};
    const double most = fmin(MAX_LINES, (double)MAX_SAMPLES / grid->n[axis]);
    for (int other = 0; other < 3; other++)
        lines.counts[other] =
            other == axis ? grid->n[axis] : (int)fmin(grid->n[other], grid->dim == 3 ? sqrt(most) : most);
    lines.samples = calloc(sample_count(&lines), sizeof(double));
    if (!lines.samples)
        return fail_memory();
    const int status = field_visit(job->design, ACCESS_READ, take_samples, &lines);
    if (status == STARCELL_OK) {
        ranks_add(job->ranks, lines.samples, (int)sample_count(&lines));
        *mismatch = faces_differ(&lines);
        if (axis == 0)
            remark_on_values(job, &lines);
    }
    free(lines.samples);
    return status;
}

int survey_design(const struct job *job)
{
    unsigned axes = 0;
    for (int axis = 0; axis < job->grid.dim; axis++) {
        bool mismatch = false;
        TRY(survey_axis(job, axis, &mismatch));
        axes |= (unsigned)mismatch << axis;
    }
    if (axes && !job->request->options[OPTION_MIRROR] && !design_is_result(job->source) &&
        !design_is_shape(job->source))
        notice("opposite faces do not match along %s. The cell is taken as periodic, so the seam makes it too soft; "
               "--mirror mends that",
               axes_name(axes));
    return STARCELL_OK;
}
