#include "geometry/parts.h"

#include "base/text.h"
#include "codelets/geometry/forest.h"
#include "geometry/graded_cell.h"
#include "geometry/samples.h"

#include <stdlib.h>

static int plant(struct forest *forest, size_t count)
{
    for (size_t node = 0; node < count; node++)
        if (!forest_add(forest, 0))
            return fail_memory();
    return STARCELL_OK;
}

static void join(struct forest *forest, long a, long b)
{
    forest_join(forest, (struct place){.part = a}, (struct place){.part = b}, (struct image){{0}});
}

/* Joins the pieces that meet across a face: all of them in `endless`, and those of neighbouring copies in `block`. */
static void join_pieces(struct forest *endless, struct forest *block, const struct mesh *mesh, const int repeat[3])
{
    const long pieces = mesh->piece_count, strides[3] = {(long)repeat[1] * repeat[2], repeat[2], 1};
    for (int axis = 0; axis < mesh->cell.dim; axis++)
        for (uint32_t v = 0; v < mesh->vertex_count; v++) {
            const struct mesh_vertex *high = &mesh->vertices[v];
            const uint32_t low =
                high->patches >> 2 * axis & 2 ? mesh_image(mesh, v, high->patches ^ 3U << 2 * axis) : MESH_ABOVE;
            if (low == MESH_ABOVE)
                continue;
            join(endless, high->piece, mesh->vertices[low].piece);
            for (long copy = 0; copy < repeat[0] * strides[0]; copy++)
                if (copy / strides[axis] % repeat[axis] + 1 < repeat[axis])
                    join(block, copy * pieces + high->piece,
                         (copy + strides[axis]) * pieces + mesh->vertices[low].piece);
        }
}

struct tally {
    size_t voxels;
    long whole;     /* its set in the endless tiling */
    size_t largest; /* of the parts of the whole that has this index */
    bool kept;
};

/* `piece_voxels` goes with the nodes of `endless`, which those of `block` repeat. */
static int sort_out(struct parts *parts, struct forest *endless, struct forest *block, const size_t *piece_voxels,
                    bool keep_fragments)
{
    forest_number_sets(endless);
    const long count = forest_number_sets(block);
    struct tally *tallies = calloc((size_t)count + 1, sizeof *tallies);
    parts->kept = calloc((size_t)block->count + 1, sizeof *parts->kept);
    if (!tallies || !parts->kept) {
        free(tallies);
        return fail_memory();
    }
    for (long node = 0; node < block->count; node++) {
        struct tally *part = &tallies[block->nodes[node].link.part];
        part->voxels += piece_voxels[node % endless->count];
        part->whole = endless->nodes[node % endless->count].link.part;
        if (part->voxels > tallies[part->whole].largest)
            tallies[part->whole].largest = part->voxels;
    }
    for (struct tally *part = tallies; part < tallies + count; part++) {
        part->kept = keep_fragments || 2 * part->voxels >= tallies[part->whole].largest;
        parts->count += part->kept;
        parts->dropped += !part->kept && part->voxels > 0;
        *(part->kept ? &parts->kept_voxels : &parts->dropped_voxels) += part->voxels;
    }
    for (long node = 0; node < block->count; node++)
        parts->kept[node] = tallies[block->nodes[node].link.part].kept;
    free(tallies);
    return STARCELL_OK;
}

int parts_find(struct parts *parts, const struct mesh *mesh, const int repeat[3], bool keep_fragments)
{
    *parts = (struct parts){0};
    struct forest endless = {0}, block = {0};
    int status = plant(&endless, mesh->piece_count);
    if (status == STARCELL_OK)
        status = plant(&block, (size_t)repeat[0] * repeat[1] * repeat[2] * mesh->piece_count);
    if (status == STARCELL_OK) {
        join_pieces(&endless, &block, mesh, repeat);
        status = sort_out(parts, &endless, &block, mesh->piece_voxels, keep_fragments);
    }
    forest_release(&endless);
    forest_release(&block);
    return status;
}

/* Of a graded block, with a node for each piece of each cell so far. */
struct joiner {
    struct graded_cell cell;
    struct samples samples; /* of that cell */
    struct forest endless, block;
    size_t *piece_voxels;
    long outer;        /* a node at the block's faces, or -1 */
    long *(*seeds)[3]; /* per step: those on the cell's high faces, until the neighbour has taken them */
};

/* The seeds of a face are its solid points that follow no solid point along its axes. Each patch of solid has one, and
 * the cells on both sides find the same. Returns their number, and writes their nodes unless `nodes` is NULL. */
static size_t find_seeds(const struct joiner *joiner, int axis, bool is_high, long *nodes)
{
    const struct samples *samples = &joiner->samples;
    const int *n = samples->grid.n, across = (axis + 1) % 3, along = (axis + 2) % 3;
    const long first_node = joiner->block.count - samples->piece_count;
    size_t count = 0;
    for (int p = 0; p < n[across] * n[along]; p++) {
        int point[3];
        point[axis] = is_high ? n[axis] - 1 : 0;
        point[across] = p / n[along];
        point[along] = p % n[along];
        const uint32_t piece = samples_piece(samples, point);
        bool is_seed = piece > 0;
        for (int back = 0; back < 3 && is_seed; back++)
            is_seed = back == axis || point[back] == 0 ||
                      !samples_piece(samples, (const int[]){point[0] - (back == 0), point[1] - (back == 1),
                                                            point[2] - (back == 2)});
        if (is_seed && nodes)
            nodes[count] = first_node + piece - 1;
        count += is_seed;
    }
    return count;
}

static int join_at_face(struct joiner *joiner, size_t step, int axis, bool is_high)
{
    const size_t count = find_seeds(joiner, axis, is_high, NULL);
    long *nodes = calloc(count + 1, sizeof *nodes);
    if (!nodes)
        return fail_memory();
    find_seeds(joiner, axis, is_high, nodes);
    if (joiner->cell.at[axis] == (is_high ? joiner->cell.whole->repeat[axis] - 1 : 0)) {
        for (size_t s = 0; s < count; s++) {
            joiner->outer = joiner->outer < 0 ? nodes[s] : joiner->outer;
            join(&joiner->endless, joiner->outer, nodes[s]);
        }
    } else if (is_high) {
        joiner->seeds[step][axis] = nodes;
        return STARCELL_OK;
    } else {
        long **below = &joiner->seeds[step - joiner->cell.strides[axis]][axis];
        for (size_t s = 0; s < count; s++) {
            join(&joiner->endless, (*below)[s], nodes[s]);
            join(&joiner->block, (*below)[s], nodes[s]);
        }
        free(*below);
        *below = NULL;
    }
    free(nodes);
    return STARCELL_OK;
}

static int add_cell(struct joiner *joiner, size_t step)
{
    struct samples *samples = &joiner->samples;
    if (graded_cell_move(&joiner->cell, step)) {
        free(samples->pieces);
        samples->pieces = NULL;
        TRY(samples_take(samples, &joiner->cell.block));
    }
    TRY(plant(&joiner->endless, samples->piece_count));
    TRY(plant(&joiner->block, samples->piece_count));
    size_t *voxels = realloc(joiner->piece_voxels, ((size_t)joiner->block.room + 1) * sizeof *voxels);
    if (!voxels)
        return fail_memory();
    joiner->piece_voxels = voxels;
    samples_count_voxels(samples, voxels + joiner->block.count - samples->piece_count);
    for (int face = 0; face < 2 * samples->grid.dim; face++)
        TRY(join_at_face(joiner, step, face / 2, face % 2));
    return STARCELL_OK;
}

int parts_find_graded(struct parts *parts, const struct block *block, bool keep_fragments)
{
    *parts = (struct parts){0};
    const size_t cells = grading_cell_count(block->grading);
    struct joiner joiner = {.outer = -1, .seeds = calloc(cells, sizeof *joiner.seeds)};
    if (!joiner.seeds)
        return fail_memory();
    int status = graded_cell_create(&joiner.cell, block);
    for (size_t step = 0; step < cells && status == STARCELL_OK; step++)
        status = add_cell(&joiner, step);
    if (status == STARCELL_OK)
        status = sort_out(parts, &joiner.endless, &joiner.block, joiner.piece_voxels, keep_fragments);
    for (size_t face = 0; face < 3 * cells; face++)
        free(joiner.seeds[face / 3][face % 3]);
    free((void *)joiner.seeds);
    free(joiner.piece_voxels);
    free(joiner.samples.pieces);
    forest_release(&joiner.endless);
    forest_release(&joiner.block);
    graded_cell_release(&joiner.cell);
    return status;
}
