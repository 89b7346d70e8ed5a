#include "geometry/parts.h"

#include "base/text.h"
#include "codelets/geometry/forest.h"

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

static int sort_out(struct parts *parts, struct forest *endless, struct forest *block, const struct mesh *mesh,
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
        part->voxels += mesh->piece_voxels[node % mesh->piece_count];
        part->whole = endless->nodes[node % mesh->piece_count].link.part;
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
        status = sort_out(parts, &endless, &block, mesh, keep_fragments);
    }
    forest_release(&endless);
    forest_release(&block);
    return status;
}
