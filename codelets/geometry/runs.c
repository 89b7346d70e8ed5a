#include "codelets/geometry/runs.h"

#include "base/error.h"
#include "runtime/task/task.h"

#include <stdlib.h>

enum { VOXELS, COUNT, OPERANDS };

struct run_list slab_plane_runs(const struct slab_runs *slab, int plane_in_slab)
{
    const long *start = slab->plane_start + plane_in_slab;
    return (struct run_list){slab->runs + start[0], start[1] - start[0]};
}

void slab_runs_release(struct slab_runs *slab)
{
    free(slab->runs);
    free(slab->plane_start);
    free(slab->pieces);
    free(slab->chosen);
    *slab = (struct slab_runs){0};
}

void join_runs(struct forest *forest, struct run_list a, struct run_list b, int rows_on, struct image step)
{
    for (long i = 0, j = 0; i < a.count && j < b.count;) {
        const struct run *u = &a.runs[i], *v = &b.runs[j];
        const int ahead = v->row - u->row - rows_on;
        if (ahead == 0 && u->begin < v->end && v->begin < u->end)
            forest_join(forest, u->place, v->place, step);
        if (ahead > 0 || (ahead == 0 && u->end < v->end))
            i++;
        else
            j++;
    }
}

/* Run i is part i of the forest. */
struct labelling {
    struct slab_runs *slab;
    struct forest forest;
    long room;
    bool solid;
};

static bool add_run(struct labelling *labelling, int row, int begin, int end)
{
    const long index = labelling->forest.count;
    if (index == labelling->room) {
        labelling->room *= 2;
        struct run *runs = realloc(labelling->slab->runs, (size_t)labelling->room * sizeof *runs);
        if (!runs)
            return false;
        labelling->slab->runs = runs;
    }
    labelling->slab->runs[index] = (struct run){row, begin, end, {.part = index}};
    return forest_add(&labelling->forest, 0);
}

static bool scan_row(struct labelling *labelling, const double *values, int row, int columns)
{
    const long first = labelling->forest.count;
    const bool solid = labelling->solid;
    for (int end = 0; end < columns;) {
        int begin = end;
        while (begin < columns && (values[begin] > 0.5) != solid)
            begin++;
        for (end = begin; end < columns && (values[end] > 0.5) == solid;)
            end++;
        if (begin < end && !add_run(labelling, row, begin, end))
            return false;
    }
    const struct run *runs = labelling->slab->runs;
    const long last = labelling->forest.count - 1;
    if (last >= first && runs[first].begin == 0 && runs[last].end == columns)
        forest_join(&labelling->forest, runs[last].place, runs[first].place, (struct image){{0, 0, 1}});
    return true;
}

static bool scan_plane(struct labelling *labelling, const double *values, struct shape shape, int plane_in_slab)
{
    for (int row = 0; row < shape.rows; row++)
        if (!scan_row(labelling, values + (size_t)row * (size_t)shape.columns, row, shape.columns))
            return false;
    labelling->slab->plane_start[plane_in_slab + 1] = labelling->forest.count;
    const struct run_list plane = slab_plane_runs(labelling->slab, plane_in_slab);
    join_runs(&labelling->forest, plane, plane, 1, (struct image){{0}});
    join_runs(&labelling->forest, plane, plane, 1 - shape.rows, (struct image){{0, 1, 0}});
    if (plane_in_slab > 0)
        join_runs(&labelling->forest, slab_plane_runs(labelling->slab, plane_in_slab - 1), plane, 0,
                  (struct image){{0}});
    return true;
}

static bool gather_pieces(struct slab_runs *slab, struct forest *forest)
{
    slab->piece_count = forest_number_sets(forest);
    slab->pieces = calloc((size_t)slab->piece_count + 1, sizeof *slab->pieces);
    slab->chosen = calloc((size_t)slab->piece_count + 1, sizeof *slab->chosen);
    if (!slab->pieces || !slab->chosen)
        return false;
    for (long i = 0; i < forest->count; i++) {
        struct run *run = &slab->runs[i];
        run->place = forest->nodes[i].link;
        slab->pieces[run->place.part].voxels += run->end - run->begin;
        slab->pieces[run->place.part].winds = forest->nodes[i].winds;
    }
    return true;
}

static double count_voxels(struct run_list list)
{
    long voxels = 0;
    for (long i = 0; i < list.count; i++)
        voxels += list.runs[i].end - list.runs[i].begin;
    return (double)voxels;
}

struct find_arguments {
    struct slab_runs *slabs;
    bool solid;
};

static void find_runs_cpu(const struct kernel_call *call)
{
    const struct find_arguments *arguments = call->arguments;
    const struct planes *voxels = &call->operands[VOXELS];
    struct slab_runs *slab = &arguments->slabs[call->first];
    struct labelling labelling = {slab, .room = (long)call->count * voxels->shape.rows, .solid = arguments->solid};
    slab->runs = calloc((size_t)labelling.room, sizeof *slab->runs);
    slab->plane_start = calloc((size_t)call->count + 1, sizeof *slab->plane_start);
    bool fits = slab->runs && slab->plane_start;
    double *counts = own_planes(call, COUNT);
    for (int p = 0; p < call->count; p++) {
        fits = fits && scan_plane(&labelling, plane_at(voxels, call->first + p), voxels->shape, p);
        counts[p] = fits ? count_voxels(slab_plane_runs(slab, p)) : 0;
    }
    if (!fits || !gather_pieces(slab, &labelling.forest))
        kernel_failed("labelling the pieces of a cell", "out of memory");
    forest_release(&labelling.forest);
}

static struct codelet find_codelet = {.name = "pieces_label", .cpu = find_runs_cpu};
REGISTER_CODELET(find_codelet)

int submit_find_runs(const struct reduction *voxel_count, struct slab_runs *slabs, const struct field *voxels,
                     bool solid)
{
    const struct find_arguments arguments = {slabs, solid};
    const struct operand operands[OPERANDS] = {
        [VOXELS] = {.field = voxels}, [COUNT] = {.field = voxel_count->partial, .access = ACCESS_WRITE}};
    TRY(submit_tasks(&find_codelet, operands, OPERANDS, &arguments, sizeof arguments));
    return submit_reduction(voxel_count);
}

struct paint_arguments {
    const struct slab_runs *slabs;
    double value;
};

static void paint_runs_cpu(const struct kernel_call *call)
{
    const struct paint_arguments *arguments = call->arguments;
    const struct slab_runs *slab = &arguments->slabs[call->first];
    const int columns = call->operands[VOXELS].shape.columns;
    double *counts = own_planes(call, COUNT);
    for (int p = 0; p < call->count; p++) {
        double *values = plane_at(&call->operands[VOXELS], call->first + p);
        const struct run_list list = slab_plane_runs(slab, p);
        counts[p] = 0;
        for (const struct run *run = list.runs; run < list.runs + list.count; run++) {
            if (!slab->chosen[run->place.part])
                continue;
            for (int column = run->begin; column < run->end; column++)
                values[run->row * columns + column] = arguments->value;
            counts[p] += run->end - run->begin;
        }
    }
}

static struct codelet paint_codelet = {.name = "pieces_paint", .cpu = paint_runs_cpu};
REGISTER_CODELET(paint_codelet)

int submit_paint_runs(const struct reduction *voxel_count, struct field *field, const struct slab_runs *slabs,
                      double value)
{
    const struct paint_arguments arguments = {slabs, value};
    const struct operand operands[OPERANDS] = {[VOXELS] = {.field = field, .access = ACCESS_UPDATE},
                                               [COUNT] = {.field = voxel_count->partial, .access = ACCESS_WRITE}};
    TRY(submit_tasks(&paint_codelet, operands, OPERANDS, &arguments, sizeof arguments));
    return submit_reduction(voxel_count);
}
