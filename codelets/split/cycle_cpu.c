/* On the CPU each piece or coarse node hands out its shares. They arrive in the order of the planes, whatever the
 * slabs. */
#include "codelets/simd/isa.h"

typedef float real, scalar;
#include "codelets/split/cycle_formulas.h"

/* Few points have work, and a test of each would often be mispredicted. They are listed first, a batch at a time. */
enum { BATCH = 256 };

struct batch {
    int count, offsets[BATCH];
};

STARCELL_INLINE void list_points(struct batch *batch, const struct link_head *heads, int first, int points, bool cells)
{
    int count = 0;
    for (int offset = first; offset < first + BATCH && offset < points; offset++) {
        batch->offsets[count] = offset;
        count += (cells ? heads[offset].pieces : heads[offset].changed) > 1;
    }
    batch->count = count;
}

STARCELL_INLINE void start_further_copies(const struct plane_table *fields, const struct step_arguments *step, int x,
                                          int dim)
{
    const struct step_plane plane = step_plane_at(fields, x);
    const struct vector_plane out = vector_plane_at(&fields[STEP_OUT], x),
                              load = vector_plane_at(&fields[STEP_LOAD], x);
    struct batch batch;
    for (int first = 0; first < out.points; first += BATCH) {
        list_points(&batch, link_heads(&plane), first, out.points, false);
        for (const int *offset = batch.offsets; offset < batch.offsets + batch.count; offset++) {
            __builtin_prefetch(values_of(&plane.x, *offset, 1).at);
            __builtin_prefetch(values_of(&load, *offset, 1).at);
            __builtin_prefetch(values_of(&out, *offset, 1).at);
            __builtin_prefetch(plane.inverses[1] + further_inverse(plane.links, *offset, 1));
        }
        for (const int *offset = batch.offsets; offset < batch.offsets + batch.count; offset++)
            for (int copy = 1; link_heads(&plane)[*offset].changed >> copy; copy++)
                start_copy(&out, &load, &plane, step, dim, *offset, copy);
    }
}

/* The nodes below and above a plane of cells. Those of another slab have no `out`. */
struct cell_layer {
    struct step_plane planes[2];
    struct vector_plane out[2];
};

STARCELL_INLINE void apply_piece(const struct cell_layer *layer, const struct step_arguments *step, struct piece piece,
                                 const int offsets[MAX_FACE_CORNERS], enum operator_mode mode, int dim)
{
    enum { ROW = sizeof step->element->at[0] / sizeof(float) };
    typedef float row __attribute__((vector_size(STARCELL_VECTOR_BYTES), aligned(4)));
    enum { WIDTH = sizeof(row) / sizeof(float) };
    row forces[MAX_COMPONENTS][ROW / WIDTH] = {0};
    const int vectors = ((dim << dim) + WIDTH - 1) / WIDTH;
    float inverses[MAX_CORNERS], sums[ROW];
    UNROLL
    for (int corner = 0; corner < 1 << dim; corner++) {
        const struct step_copy read = read_copy(&layer->planes[corner & 1], step, mode, dim, offsets[corner >> 1],
                                                copy_at_corner(piece.copies, corner));
        inverses[corner] = read.inverse;
        UNROLL
        for (int k = 0; k < dim * vectors; k++)
            forces[k % dim][k / dim] +=
                read.x[k % dim] * ((const row *)step->element->at[corner * dim + k % dim])[k / dim];
    }
    UNROLL
    for (int v = 0; v < vectors; v++)
        ((row *)sums)[v] = piece.scale * (forces[0][v] + forces[1][v] + forces[2][v]);
    UNROLL
    for (int corner = 0; corner < 1 << dim; corner++) {
        if (!layer->out[corner & 1].starts[0])
            continue;
        const struct copy_values result =
            values_of(&layer->out[corner & 1], offsets[corner >> 1], copy_at_corner(piece.copies, corner));
        UNROLL
        for (int i = 0; i < dim; i++)
            add_force(result, step, mode, inverses[corner], i, sums[corner * dim + i]);
    }
}

STARCELL_INLINE void apply_layer(const struct plane_table *fields, const struct kernel_call *call,
                                 const struct step_arguments *step, int x, int dim)
{
    struct cell_layer layer = {.planes = {step_plane_at(fields, x), step_plane_at(fields, x + 1)}};
    for (int side = 0; side < 2; side++)
        if (x + side >= call->first && x + side < call->first + call->count)
            layer.out[side] = vector_plane_at(&fields[STEP_OUT], x + side);
    const struct shape shape = fields[STEP_CELLS].shape;
    const struct extent extent = extent_of(shape, dim);
    const struct link_head *heads = link_heads(&layer.planes[0]);
    void *cells = table_plane(&fields[STEP_CELLS], x);
    struct batch batch;
    for (int first = 0; first < plane_points(shape); first += BATCH) {
        list_points(&batch, heads, first, plane_points(shape), true);
        for (const int *at = batch.offsets; at < batch.offsets + batch.count; at++)
            __builtin_prefetch(&cell_in(cells, shape, *at)->pieces[1]);
        for (const int *at = batch.offsets; at < batch.offsets + batch.count; at++) {
            const int z = *at % extent.n[2], right = z + 1 < extent.n[2] ? 1 : -z;
            const int up = *at + extent.n[2] < plane_points(shape) ? *at + extent.n[2] : z;
            const int offsets[] = {*at, up, *at + right, up + right};
            for (int p = 1; p < heads[*at].pieces; p++)
                apply_piece(&layer, step, cell_in(cells, shape, *at)->pieces[p], offsets, step->mode, dim);
        }
    }
}

STARCELL_INLINE void apply_slab(const struct plane_table *fields, const struct kernel_call *call,
                                enum operator_mode mode, int dim)
{
    /* A copy with a constant mode, which the compiler knows that no store changes. */
    struct step_arguments step = *(const struct step_arguments *)call->arguments;
    step.mode = mode;
    for (int x = call->first - 1; x < call->first + call->count; x++) {
        if (x + 1 < call->first + call->count)
            start_further_copies(fields, &step, x + 1, dim);
        apply_layer(fields, call, &step, x, dim);
    }
}

STARCELL_INLINE void apply_in_mode(const struct plane_table *fields, const struct kernel_call *call, int dim)
{
    const enum operator_mode mode = ((const struct step_arguments *)call->arguments)->mode;
    if (mode == OPERATOR_RESIDUAL)
        apply_slab(fields, call, OPERATOR_RESIDUAL, dim);
    else if (mode == OPERATOR_PRESMOOTH)
        apply_slab(fields, call, OPERATOR_PRESMOOTH, dim);
    else
        apply_slab(fields, call, OPERATOR_SMOOTH, dim);
}

void ISA_NAME(split_operator_cpu)(const struct kernel_call *call)
{
    struct plane_table fields[STEP_OPERANDS];
    if (!tables_of(fields, call, STEP_OPERANDS))
        return;
    if (fields[STEP_OUT].shape.components == 3)
        apply_in_mode(fields, call, 3);
    else
        apply_in_mode(fields, call, 2);
}

void ISA_NAME(split_restrict_cpu)(const struct kernel_call *call)
{
    const struct split_levels levels = *(const struct split_levels *)call->arguments;
    struct plane_table fields[SPLIT_OPERANDS];
    if (!tables_of(fields, call, SPLIT_OPERANDS))
        return;
    const struct extent fine = extent_of(fields[SPLIT_IN].shape, levels.dim);
    for (int j = call->first; j < call->first + call->count; j++) {
        const struct vector_plane out = vector_plane_at(&fields[SPLIT_OUT], j);
        struct label_head *heads = table_plane(&fields[SPLIT_LABELS], j);
        struct vector_plane in[MAX_TAPS];
        window_planes(in, &fields[SPLIT_IN], j, plane_pair(&fields[SPLIT_IN], &fields[SPLIT_OUT]), INT_MIN, INT_MAX);
        for (struct grid_point at = {j, 0, 0}; at.offset < out.points; at.offset++) {
            if (!heads[at.offset].has_table)
                continue;
            struct exception_reader reader = reader_of(&fields[SPLIT_LABELS], heads, at, fine, levels.dim);
            restrict_exceptions(&out, in, &reader, levels, at.offset, heads[at.offset].copies);
        }
    }
}

void ISA_NAME(split_prolong_cpu)(const struct kernel_call *call)
{
    const struct split_levels levels = *(const struct split_levels *)call->arguments;
    struct plane_table fields[SPLIT_OPERANDS];
    if (!tables_of(fields, call, SPLIT_OPERANDS))
        return;
    const struct extent fine = extent_of(fields[SPLIT_OUT].shape, levels.dim);
    const struct axis_pair axis = plane_pair(&fields[SPLIT_OUT], &fields[SPLIT_IN]);
    const int coarse = fields[SPLIT_IN].shape.planes, end = call->first + call->count;
    for (int j = fine_place(call->first, axis).low; j <= fine_place(end - 1, axis).low + 1; j++) {
        const struct vector_plane in = vector_plane_at(&fields[SPLIT_IN], j);
        struct label_head *heads = table_plane(&fields[SPLIT_LABELS], j);
        struct vector_plane out[MAX_TAPS];
        window_planes(out, &fields[SPLIT_OUT], j, axis, call->first, end);
        for (struct grid_point at = {j % coarse, 0, 0}; at.offset < in.points; at.offset++) {
            if (!heads[at.offset].has_table)
                continue;
            struct exception_reader reader = reader_of(&fields[SPLIT_LABELS], heads, at, fine, levels.dim);
            for (struct exception found; next_exception(&found, &reader, levels);)
                if (out[found.tap].starts[0])
                    prolong_exception(&out[found.tap], &in, at.offset, &found);
        }
    }
}
