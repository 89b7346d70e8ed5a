#include "geometry/outline.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_ROOM = 1 << 10, LEAST_BATCH = 1 << 14 };

struct segment {
    struct position from, to;
    bool is_traced, is_open;
};

struct tracer {
    struct segment *segments; /* those that are not yet handed out */
    size_t count, room;
    size_t batch; /* the count at which that is tried next */
    int status;
    outline_visitor *visit;
    void *closure;
};

static void add_segment(struct position from, struct position to, void *closure)
{
    struct tracer *tracer = closure;
    if (tracer->count == tracer->room) {
        const size_t room = FIRST_ROOM + 2 * tracer->room;
        struct segment *grown = realloc(tracer->segments, room * sizeof *grown);
        if (!grown) {
            tracer->status = fail_memory();
            return;
        }
        tracer->segments = grown;
        tracer->room = room;
    }
    tracer->segments[tracer->count++] = (struct segment){.from = from, .to = to};
}

static int compare_areas(const void *left, const void *right)
{
    const double a = fabs(((const struct loop *)left)->area), b = fabs(((const struct loop *)right)->area);
    return (a > b) - (a < b);
}

/* NULL if it lies in a cell that is yet to come. */
static struct segment *following(const struct tracer *tracer, const struct segment *segment)
{
    return bsearch(&segment->to, tracer->segments, tracer->count, sizeof *segment, compare_positions);
}

/* Adds the loop that begins with `first`, or else marks its segments as open. */
static void trace_loop(struct outline *outline, const struct tracer *tracer, struct segment *first)
{
    struct position *points = outline->points + outline->point_count;
    struct loop loop = {.points = points};
    struct segment *segment = first;
    for (; segment && !segment->is_traced; segment = following(tracer, segment)) {
        const double *from = segment->from.at, *to = segment->to.at;
        segment->is_traced = true;
        points[loop.count++] = segment->from;
        loop.area += (from[0] - to[0]) * (from[1] + to[1]) / 2;
    }
    if (segment == first) {
        outline->loops[outline->loop_count++] = loop;
        outline->point_count += loop.count;
        return;
    }
    for (segment = first; segment && loop.count-- > 0; segment = following(tracer, segment))
        segment->is_open = true;
}

static void find_loops(struct outline *outline, struct tracer *tracer)
{
    struct segment *segments = tracer->segments;
    qsort(segments, tracer->count, sizeof *segments, compare_positions);
    for (size_t s = 0; s < tracer->count; s++)
        if (!segments[s].is_traced)
            trace_loop(outline, tracer, &segments[s]);
    qsort(outline->loops, outline->loop_count, sizeof *outline->loops, compare_areas);
    size_t open = 0;
    for (size_t s = 0; s < tracer->count; s++)
        if (segments[s].is_open)
            segments[open++] = (struct segment){.from = segments[s].from, .to = segments[s].to};
    tracer->count = open;
}

static int hand_out(struct tracer *tracer)
{
    if (tracer->count == 0)
        return STARCELL_OK;
    struct outline outline = {.points = calloc(tracer->count, sizeof *outline.points),
                              .loops = calloc(tracer->count / 3 + 1, sizeof *outline.loops)};
    int status = outline.points && outline.loops ? STARCELL_OK : fail_memory();
    if (status == STARCELL_OK) {
        find_loops(&outline, tracer);
        status = tracer->visit(&outline, tracer->closure);
    }
    free(outline.points);
    free(outline.loops);
    tracer->batch = LEAST_BATCH + 2 * tracer->count;
    return status;
}

/* A loop is complete no later than those around it, so batches that end with a cell keep their order. */
static int end_cell(void *closure)
{
    struct tracer *tracer = closure;
    TRY(tracer->status);
    return tracer->count >= tracer->batch ? hand_out(tracer) : STARCELL_OK;
}

int outline_trace(const struct body *body, outline_visitor *visit, void *closure)
{
    struct tracer tracer = {.batch = body->block->grading ? LEAST_BATCH : SIZE_MAX, .visit = visit, .closure = closure};
    int status =
        body_visit(body, &(struct body_visitor){.segment = add_segment, .end_cell = end_cell, .closure = &tracer});
    if (status == STARCELL_OK)
        status = hand_out(&tracer);
    free(tracer.segments);
    return status;
}
