#include "geometry/outline.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

struct segment {
    struct position from, to;
    bool is_traced;
};

struct segments {
    struct segment *at; /* NULL while they are counted */
    size_t count;
};

static void add_segment(struct position from, struct position to, void *closure)
{
    struct segments *segments = closure;
    if (segments->at)
        segments->at[segments->count] = (struct segment){from, to, false};
    segments->count++;
}

static int compare_areas(const void *left, const void *right)
{
    const double a = fabs(((const struct loop *)left)->area), b = fabs(((const struct loop *)right)->area);
    return (a > b) - (a < b);
}

static void trace_loop(struct outline *outline, const struct segments *segments, struct segment *segment)
{
    struct loop *loop = &outline->loops[outline->loop_count++];
    loop->points = outline->points + outline->point_count;
    for (; segment && !segment->is_traced;
         segment = bsearch(&segment->to, segments->at, segments->count, sizeof *segment, compare_positions)) {
        const double *from = segment->from.at, *to = segment->to.at;
        segment->is_traced = true;
        outline->points[outline->point_count++] = segment->from;
        loop->count++;
        loop->area += (from[0] - to[0]) * (from[1] + to[1]) / 2;
    }
}

int outline_trace(struct outline *outline, const struct body *body)
{
    struct segments segments = {0};
    body_visit_outline(body, add_segment, &segments);
    *outline = (struct outline){.points = calloc(segments.count + 1, sizeof *outline->points),
                                .loops = calloc(segments.count / 3 + 1, sizeof *outline->loops),
                                .size = {block_length(body->block, 0), block_length(body->block, 1)}};
    segments = (struct segments){.at = calloc(segments.count + 1, sizeof *segments.at)};
    if (!outline->points || !outline->loops || !segments.at) {
        free(segments.at);
        return fail_memory();
    }
    body_visit_outline(body, add_segment, &segments);
    qsort(segments.at, segments.count, sizeof *segments.at, compare_positions);
    for (size_t s = 0; s < segments.count; s++)
        if (!segments.at[s].is_traced)
            trace_loop(outline, &segments, &segments.at[s]);
    qsort(outline->loops, outline->loop_count, sizeof *outline->loops, compare_areas);
    free(segments.at);
    return STARCELL_OK;
}

void outline_release(struct outline *outline)
{
    free(outline->points);
    free(outline->loops);
}
