#include "commands/survey_air.h"

#include "geometry/surround.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A search for the phase that is the sample. */
struct air_search {
    const struct scan_facts *scan;
    const struct lines *lines;
    bool is_low;    /* the phase has the low values */
    double *shares; /* room for a silhouette */
    int ends[3][2]; /* of a box within the sample */
    bool has_outline, is_round, is_hollow;
};

static bool is_sample(const struct air_search *search, double density)
{
    return (density > 0.5) != search->is_low;
}

/* A 2D cell is its own silhouette. */
static struct silhouette look_along(const struct air_search *search, int axis)
{
    const struct lines *lines = &search->lines[search->scan->grid.dim == 2 ? 1 : axis];
    const struct silhouette silhouette = {{lines->counts[axis_across(axis, 0)], lines->counts[axis_across(axis, 1)]},
                                          search->shares};
    const int length = lines->counts[axis];
    for (int line = 0; line < silhouette.n[0] * silhouette.n[1]; line++) {
        double sum = 0;
        for (int s = 0; s < length; s++)
            sum += is_sample(search, lines->values[(size_t)line * length + s]);
        search->shares[line] = sum / length;
    }
    return silhouette;
}

static void look_for_outline(struct air_search *search, bool air_is_solid)
{
    const struct grid *grid = &search->scan->grid;
    struct sample_outline best = {0};
    int best_axis = -1, round_ones = 0;
    for (int along = 2; along >= (grid->dim == 2 ? 2 : 0); along--) {
        const struct silhouette silhouette = look_along(search, along);
        struct sample_outline outline;
        if (!find_sample(&silhouette, &outline))
            continue;
        round_ones += outline.is_round;
        if (best_axis < 0 || outline.is_round) {
            best = outline;
            best_axis = along;
        }
    }
    /* A ball is round from all sides. It, a plain round hole, and a ring in 2D or in an array were drawn so. */
    const bool is_drawn = round_ones > 1 || (air_is_solid && (!best.is_round || best.is_dense)) ||
                          (best.is_hollow && (search->scan->stored->kind == SCAN_ARRAY || grid->dim == 2));
    if (best_axis < 0 || is_drawn)
        return;
    search->has_outline = true;
    search->is_round = best.is_round;
    search->is_hollow = best.is_hollow;
    for (int which = 0; which < 2; which++) {
        const int axis = axis_across(best_axis, which);
        search->ends[axis][0] = (int)ceil(best.inside[which][0] * grid->n[axis]);
        search->ends[axis][1] = (int)floor(best.inside[which][1] * grid->n[axis]);
    }
}

/* Takes empty layers off the ends of an axis, with the rough faces behind them. Returns whether there were any. */
static bool trim_ends(struct air_search *search, int axis)
{
    const struct lines *lines = &search->lines[axis];
    const int layers = lines->counts[axis];
    double *counts = search->shares, mean = 0;
    for (int layer = 0; layer < layers; layer++) {
        counts[layer] = 0;
        for (size_t s = (size_t)layer; s < lines_size(lines); s += layers)
            counts[layer] += is_sample(search, lines->values[s]);
        mean += counts[layer] / layers;
    }
    int *ends = search->ends[axis];
    const bool is_empty[] = {counts[0] < 0.02 * mean, counts[layers - 1] < 0.02 * mean};
    while (is_empty[0] && ends[0] + 2 < ends[1] && counts[ends[0]] < 0.75 * mean)
        ends[0]++;
    while (is_empty[1] && ends[0] + 2 < ends[1] && counts[ends[1] - 1] < 0.75 * mean)
        ends[1]--;
    return is_empty[0] || is_empty[1];
}

static void tell(const struct air_search *search, bool air_is_solid)
{
    const struct scan_facts *scan = search->scan;
    struct crop crop = scan->crop;
    for (int axis = 0; axis < scan->grid.dim; axis++) {
        const int place = scan->crop_axis[axis];
        crop.end[place] = crop.first[place] + search->ends[axis][1];
        crop.first[place] += search->ends[axis][0];
    }
    char ranges[160];
    for (int axis = 0, length = 0; axis < crop.axes; axis++)
        length += snprintf(ranges + length, sizeof ranges - (size_t)length, "%s%" PRId64 ":%" PRId64, axis ? "," : "",
                           crop.first[axis], crop.end[axis]);
    notice("the input seems to show a %ssample with air around it, and that air counts as %s; --crop %s %s",
           search->is_hollow  ? "hollow "
           : search->is_round ? "round "
                              : "",
           air_is_solid ? "solid" : "pores", search->is_hollow ? "can take" : ranges,
           search->is_hollow     ? "a part of its wall"
           : search->has_outline ? "lies inside the sample"
                                 : "leaves out its empty layers");
}

int survey_air(const struct job *job, const struct lines lines[3])
{
    const struct scan_facts *scan = design_scan(job->source);
    const int *n = scan->grid.n;
    size_t room = 1;
    for (int axis = 0; axis < scan->grid.dim; axis++)
        room += lines_size(&lines[axis]);
    double *shares = calloc(room, sizeof *shares);
    if (!shares)
        return fail_memory();
    const bool inverted = job->request->options[OPTION_INVERT] != NULL;
    /* Air counts as solid where the pores have the higher value. */
    for (int air_is_solid = 0; air_is_solid < 2; air_is_solid++) {
        struct air_search search = {scan, lines, air_is_solid != inverted, shares,
                                    .ends = {{0, n[0]}, {0, n[1]}, {0, n[2]}}};
        look_for_outline(&search, air_is_solid);
        /* By themselves, empty layers in an array or a drawing are a laminate. */
        const bool ends_tell = !air_is_solid && scan->stored->kind != SCAN_ARRAY && scan->grid.dim == 3;
        bool has_empty_end = false;
        for (int axis = 0; axis < scan->grid.dim; axis++)
            has_empty_end = trim_ends(&search, axis) || has_empty_end;
        if (search.has_outline || (has_empty_end && ends_tell)) {
            tell(&search, air_is_solid);
            break;
        }
    }
    free(shares);
    return STARCELL_OK;
}
