/* Each slab labels its own pieces. Rank 0 joins them across the slabs' faces, of which it holds three at a time. */
#include "geometry/pieces.h"

#include "base/error.h"
#include "codelets/geometry/runs.h"
#include "runtime/machine/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum choice { CHOOSE_NONE, CHOOSE_ALL_BUT_LARGEST, CHOOSE_CLOSED, CHOOSE_LARGEST_CLOSED };

/* The pieces of an octant note the faces that they touch, in two bits per axis above their windings. */
enum { FIRST_FACE_BIT = 3 };

struct census {
    const struct field *voxels;
    int dim;
    enum phase phase;
    enum choice choice;
    double most_voxels; /* of a piece that CHOOSE_CLOSED takes; 0 for any */
    struct field *painted;
    double value;

    struct slab_runs *slabs; /* by first plane */
    struct reduction voxel_count;

    /* On rank 0. The parts of the forest are the pieces of all slabs in turn. */
    struct forest forest;
    long *part_voxels, *first_part;
    struct run_list first_face, last_face, next_face;
    struct piece *pieces;
    long largest, largest_closed;
};

/* Other ranks do not learn of it. */
static int out_of_memory(void)
{
    return fail(STARCELL_ERR_RUNTIME, "out of memory for the pieces of a cell");
}

/* Gives rank 0 a copy of `count` items of their owner's, which it frees. */
static int fetch(const struct census *census, void **copy, void *items, long *count, size_t size, int owner)
{
    ranks_pass(field_ranks(census->voxels), count, sizeof *count, owner, 0);
    const size_t bytes = (size_t)*count * size;
    if (ranks_self(field_ranks(census->voxels)) == 0) {
        *copy = calloc(1, bytes + size);
        if (!*copy)
            return out_of_memory();
        if (items)
            memcpy(*copy, items, bytes);
    }
    ranks_pass(field_ranks(census->voxels), ranks_self(field_ranks(census->voxels)) == 0 ? *copy : items, bytes, owner,
               0);
    return STARCELL_OK;
}

static int add_parts(struct census *census, const struct piece *pieces, long count)
{
    long *voxels = realloc(census->part_voxels, (size_t)(census->forest.count + count + 1) * sizeof *voxels);
    if (!voxels)
        return out_of_memory();
    census->part_voxels = voxels;
    for (long i = 0; i < count; i++) {
        voxels[census->forest.count] = pieces[i].voxels;
        if (!forest_add(&census->forest, pieces[i].winds))
            return out_of_memory();
    }
    return STARCELL_OK;
}

static int fetch_pieces(struct census *census, struct tile tile)
{
    const struct slab_runs *slab = &census->slabs[tile.first];
    long count = slab->piece_count;
    void *pieces = NULL;
    TRY(fetch(census, &pieces, slab->pieces, &count, sizeof *slab->pieces, tile.owner));
    const int status = pieces ? add_parts(census, pieces, count) : STARCELL_OK;
    free(pieces);
    return status;
}

static int fetch_face(struct run_list *face, const struct census *census, struct tile tile, int plane, long first_part)
{
    struct run_list own = {0};
    if (tile.owner == ranks_self(field_ranks(census->voxels)))
        own = slab_plane_runs(&census->slabs[tile.first], plane);
    void *runs = NULL;
    TRY(fetch(census, &runs, own.runs, &own.count, sizeof *own.runs, tile.owner));
    free(face->runs);
    *face = (struct run_list){runs, runs ? own.count : 0};
    for (long i = 0; i < face->count; i++)
        face->runs[i].place.part += first_part;
    return STARCELL_OK;
}

static unsigned faces_at(int axis, int first, int last, int points)
{
    return ((unsigned)(first == 0) | (unsigned)(last == points - 2) << 1) << (FIRST_FACE_BIT + 2 * axis);
}

/* The forest unites these bits along with the windings. */
static void mark_faces(const struct census *census, struct tile tile)
{
    const struct slab_runs *slab = &census->slabs[tile.first];
    const struct shape shape = field_shape(census->voxels);
    for (int plane = 0; plane < tile.count; plane++) {
        const struct run_list list = slab_plane_runs(slab, plane);
        const unsigned ends = faces_at(0, tile.first + plane, tile.first + plane, shape.planes);
        for (const struct run *run = list.runs; run < list.runs + list.count; run++)
            slab->pieces[run->place.part].winds |=
                ends | (census->dim == 3 ? faces_at(1, run->row, run->row, shape.rows) : 0) |
                faces_at(census->dim - 1, run->begin, run->end - 1, shape.columns);
    }
}

/* On other ranks than 0 the faces and the forest stay empty. */
static int join_slabs(struct census *census)
{
    const struct tiling *tiling = field_tiling(census->voxels);
    for (int t = 0; t < tiling->count; t++) {
        const struct tile tile = tiling->tiles[t];
        if (ranks_self(field_ranks(census->voxels)) != 0 && ranks_self(field_ranks(census->voxels)) != tile.owner)
            continue;
        const long first = census->first_part[t];
        if (field_shape(census->voxels).octant && ranks_self(field_ranks(census->voxels)) == tile.owner)
            mark_faces(census, tile);
        TRY(fetch_pieces(census, tile));
        census->first_part[t + 1] = census->forest.count;
        TRY(fetch_face(t == 0 ? &census->first_face : &census->next_face, census, tile, 0, first));
        join_runs(&census->forest, census->last_face, census->next_face, 0, (struct image){{0}});
        TRY(fetch_face(&census->last_face, census, tile, tile.count - 1, first));
    }
    join_runs(&census->forest, census->last_face, census->first_face, 0, (struct image){{1, 0, 0}});
    return STARCELL_OK;
}

/* A piece joins its mirror image at each face that it touches, and goes on for ever if it touches two opposite ones. */
static void summarize_octant(const struct census *census, long count, double voxels_in_phase, struct pieces *summary)
{
    const struct piece *pieces = census->pieces;
    const struct shape shape = field_shape(census->voxels);
    const double voxels = (shape.planes - 1.0) * (shape.columns - 1.0) * (census->dim == 3 ? shape.rows - 1 : 1);
    *summary = (struct pieces){.fraction = voxels_in_phase / voxels};
    for (long p = 0; p < count; p++) {
        long images = 1;
        bool closed = true;
        for (int axis = 0; axis < census->dim; axis++) {
            const unsigned faces = pieces[p].winds >> (FIRST_FACE_BIT + 2 * axis) & 3;
            images *= faces ? 1 : 2;
            closed = closed && faces != 3;
            summary->percolates[axis] = summary->percolates[axis] || faces == 3;
        }
        summary->count += images;
        summary->closed += closed ? images : 0;
        summary->largest_fraction = fmax(summary->largest_fraction, (double)pieces[p].voxels / voxels / (double)images);
    }
}

static int summarize(struct census *census, double voxels_in_phase, struct pieces *summary)
{
    *summary = (struct pieces){.count = forest_number_sets(&census->forest)};
    struct piece *pieces = census->pieces = calloc((size_t)summary->count + 1, sizeof *pieces);
    if (!pieces)
        return out_of_memory();
    /* The one row of a 2D plane is its own neighbour. */
    const unsigned axis_bits[3] = {1, census->dim == 3 ? 2 : 4, census->dim == 3 ? 4 : 0};
    for (long part = 0; part < census->forest.count; part++) {
        const struct forest_node *node = &census->forest.nodes[part];
        pieces[node->link.part].voxels += census->part_voxels[part];
        pieces[node->link.part].winds =
            node->winds & (axis_bits[0] | axis_bits[1] | axis_bits[2] | ~0U << FIRST_FACE_BIT);
    }
    if (field_shape(census->voxels).octant) {
        summarize_octant(census, summary->count, voxels_in_phase, summary);
        return STARCELL_OK;
    }
    census->largest = census->largest_closed = summary->count; /* the empty one after the last */
    for (long p = 0; p < summary->count; p++) {
        for (int axis = 0; axis < 3; axis++)
            summary->percolates[axis] = summary->percolates[axis] || (pieces[p].winds & axis_bits[axis]);
        summary->closed += !pieces[p].winds;
        if (pieces[p].voxels > pieces[census->largest].voxels)
            census->largest = p;
        if (!pieces[p].winds && pieces[p].voxels > pieces[census->largest_closed].voxels)
            census->largest_closed = p;
    }
    const struct shape shape = field_shape(census->voxels);
    const double points = (double)shape.planes * (double)shape_plane_values(shape);
    summary->fraction = voxels_in_phase / points;
    summary->largest_fraction = (double)pieces[census->largest].voxels / points;
    return STARCELL_OK;
}

static bool is_chosen(const struct census *census, long part)
{
    const long p = census->forest.nodes[part].link.part;
    const struct piece *piece = &census->pieces[p];
    if (census->choice == CHOOSE_ALL_BUT_LARGEST)
        return p != census->largest;
    if (census->choice == CHOOSE_LARGEST_CLOSED)
        return p == census->largest_closed;
    return !piece->winds && (census->most_voxels == 0 || (double)piece->voxels <= census->most_voxels);
}

static int send_choice(const struct census *census, int t)
{
    const struct tile tile = field_tiling(census->voxels)->tiles[t];
    const long first = census->first_part[t], count = census->first_part[t + 1] - first;
    bool *chosen = tile.owner == 0 ? census->slabs[tile.first].chosen : malloc((size_t)count + 1);
    if (!chosen)
        return out_of_memory();
    for (long i = 0; i < count; i++)
        chosen[i] = is_chosen(census, first + i);
    ranks_pass(field_ranks(census->voxels), chosen, (size_t)count * sizeof *chosen, 0, tile.owner);
    if (tile.owner != 0)
        free(chosen);
    return STARCELL_OK;
}

static int paint(const struct census *census)
{
    const struct tiling *tiling = field_tiling(census->voxels);
    for (int t = 0; t < tiling->count; t++) {
        const struct slab_runs *slab = &census->slabs[tiling->tiles[t].first];
        if (ranks_self(field_ranks(census->voxels)) == 0)
            TRY(send_choice(census, t));
        else if (ranks_self(field_ranks(census->voxels)) == tiling->tiles[t].owner)
            ranks_pass(field_ranks(census->voxels), slab->chosen, (size_t)slab->piece_count * sizeof *slab->chosen, 0,
                       ranks_self(field_ranks(census->voxels)));
    }
    double painted;
    TRY(submit_paint_runs(&census->voxel_count, census->painted, census->slabs, census->value));
    return reduction_read(&census->voxel_count, &painted);
}

static int take_census(struct census *census, struct pieces *summary)
{
    const struct tiling *tiling = field_tiling(census->voxels);
    census->slabs = calloc((size_t)tiling->planes, sizeof *census->slabs);
    census->first_part = calloc((size_t)tiling->count + 1, sizeof *census->first_part);
    if (!census->slabs || !census->first_part)
        return out_of_memory();
    double voxels_in_phase;
    TRY(reduction_create(&census->voxel_count, census->voxels, 1, 0));
    TRY(submit_find_runs(&census->voxel_count, census->slabs, census->voxels, census->phase == PHASE_SOLID));
    TRY(reduction_read(&census->voxel_count, &voxels_in_phase));
    TRY(join_slabs(census));
    TRY(summarize(census, voxels_in_phase, summary));
    ranks_broadcast(field_ranks(census->voxels), summary, sizeof *summary);
    const bool any = census->choice == CHOOSE_ALL_BUT_LARGEST ? summary->count > 1 : summary->closed > 0;
    return census->choice != CHOOSE_NONE && any ? paint(census) : STARCELL_OK;
}

static int run_census(struct census census, struct pieces *summary)
{
    struct pieces unwanted;
    const int status = take_census(&census, summary ? summary : &unwanted);
    reduction_destroy(&census.voxel_count);
    for (int plane = 0; census.slabs && plane < field_tiling(census.voxels)->planes; plane++)
        slab_runs_release(&census.slabs[plane]);
    forest_release(&census.forest);
    free(census.slabs);
    free(census.part_voxels);
    free(census.first_part);
    free(census.first_face.runs);
    free(census.last_face.runs);
    free(census.next_face.runs);
    free(census.pieces);
    return status;
}

int pieces_count(const struct field *voxels, int dim, enum phase phase, struct pieces *pieces)
{
    return run_census((struct census){.voxels = voxels, dim, phase}, pieces);
}

int pieces_keep_largest(struct field *voxels, int dim, struct pieces *before)
{
    return run_census((struct census){.voxels = voxels, dim, PHASE_SOLID, CHOOSE_ALL_BUT_LARGEST, .painted = voxels},
                      before);
}

int pieces_fill_cavities(struct field *voxels, int dim, struct pieces *before)
{
    return pieces_mark_cavities(voxels, voxels, dim, 0, before);
}

int pieces_mark_cavities(struct field *marks, const struct field *voxels, int dim, double most_voxels,
                         struct pieces *before)
{
    return run_census((struct census){.voxels = voxels, dim, PHASE_VOID, CHOOSE_CLOSED, most_voxels, marks, 1}, before);
}

int pieces_mark_largest_cavity(struct field *marks, const struct field *voxels, int dim, struct pieces *before)
{
    return run_census((struct census){.voxels = voxels, dim, PHASE_VOID, CHOOSE_LARGEST_CLOSED, 0, marks, 1}, before);
}
