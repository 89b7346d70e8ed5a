/* On the GPU each copy collects its own shares, so that no two threads write one value. */
#include "codelets/split/cycle_formulas.h"
#include "runtime/task/points_launch.h"

/* The forces of the pieces wait in scratch memory, for some planes of cells at a time. Each such chunk ends with a GPU
 * that is mostly idle, so they are long. StarPU leaves a tenth of the GPU's memory for the likes of this. */
static size_t room_for_forces()
{
    size_t available = 0, total = 0;
    (void)hipMemGetInfo(&available, &total);
    return total / 64;
}

struct gpu_step {
    step_arguments step;
    float coupling[COUPLINGS];
    float4 *forces;
    int first_plane;
};

/* One for each corner. */
STARCELL_INLINE float4 *forces_of(const gpu_step *arguments, shape cells, int plane, int offset, int p, int dim)
{
    const size_t slot = static_cast<size_t>(plane - arguments->first_plane) * (cell_room(cells) - 1) + (p - 1);
    return arguments->forces + ((slot * plane_points(cells) + offset) << dim);
}

STARCELL_INLINE link_head link_head_at(const plane_table *fields, grid_point at)
{
    return static_cast<const link_head *>(table_plane(&fields[STEP_LINKS], at.plane))[at.offset];
}

/* Layer l is piece l + 1. */
STARCELL_INLINE unsigned further_pieces(const plane_table *fields, const gpu_step *, grid_point at)
{
    return (1U << (link_head_at(fields, at).pieces - 1)) - 1;
}

template <int dim>
STARCELL_INLINE void find_forces(const plane_table *fields, const gpu_step *arguments, grid_point at)
{
    const shape cells = fields[STEP_CELLS].shape;
    const extent extent = extent_of(cells, dim);
    const int y = at.offset / extent.n[2], z = at.offset % extent.n[2], p = at.layer + 1;
    const step_plane planes[] = {step_plane_at(fields, at.plane), step_plane_at(fields, at.plane + 1)};
    const piece piece = cell_in(table_plane(&fields[STEP_CELLS], at.plane), cells, at.offset)->pieces[p];
    float modes[MAX_CORNERS][MAX_COMPONENTS], forces[MAX_CORNERS][MAX_COMPONENTS] = {};
    UNROLL
    for (int corner = 0; corner < 1 << dim; corner++) {
        const step_copy read = read_copy(&planes[corner & 1], &arguments->step, arguments->step.mode, dim,
                                         offset_in(extent, y + (corner >> 1 & 1), z + (corner >> 2)),
                                         copy_at_corner(piece.copies, corner));
        UNROLL
        for (int i = 0; i < dim; i++)
            modes[corner][i] = piece.scale * read.x[i];
    }
    to_modes(modes, dim, dim);
    element_forces(forces, arguments->coupling, modes, dim, false);
    to_corners(forces, dim, dim);
    float4 *out = forces_of(arguments, cells, at.plane, at.offset, p, dim);
    UNROLL
    for (int corner = 0; corner < 1 << dim; corner++)
        out[corner] = make_float4(forces[corner][0], forces[corner][1], forces[corner][2], 0);
}

template <int dim>
STARCELL_INLINE void sum_forces(float sum[MAX_COMPONENTS], const plane_table *fields, const gpu_step *arguments,
                                grid_point at, int copy)
{
    const shape cells = fields[STEP_CELLS].shape;
    const extent extent = extent_of(cells, dim);
    const int y = at.offset / extent.n[2], z = at.offset % extent.n[2];
    int offsets[MAX_CORNERS], pieces[MAX_CORNERS], most = 0;
    const split_cell *around[MAX_CORNERS];
    UNROLL
    for (int corner = 0; corner < 1 << dim; corner++) {
        const int x = at.plane - (corner & 1);
        offsets[corner] = offset_in(extent, y - (corner >> 1 & 1), z - (corner >> 2));
        pieces[corner] = link_head_at(fields, {x, offsets[corner], 0}).pieces;
        around[corner] = cell_in(table_plane(&fields[STEP_CELLS], x), cells, offsets[corner]);
        most = pieces[corner] > most ? pieces[corner] : most;
    }
    /* The reads of the cells overlap, since each loop over them has none that depend on each other. */
    for (int p = 1; p < most; p++) {
        bool hangs[MAX_CORNERS];
        float4 forces[MAX_CORNERS];
        UNROLL
        for (int corner = 0; corner < 1 << dim; corner++)
            hangs[corner] = copy_at_corner(p < pieces[corner] ? around[corner]->pieces[p].copies : ~0U, corner) == copy;
        UNROLL
        for (int corner = 0; corner < 1 << dim; corner++) {
            const float4 *stored = forces_of(arguments, cells, at.plane - (corner & 1), offsets[corner], p, dim);
            forces[corner] = hangs[corner] ? stored[corner] : make_float4(0, 0, 0, 0);
        }
        UNROLL
        for (int corner = 0; corner < 1 << dim; corner++)
            sum[0] += forces[corner].x, sum[1] += forces[corner].y, sum[2] += forces[corner].z;
    }
}

STARCELL_INLINE unsigned changed_copies(const plane_table *fields, const gpu_step *, grid_point at)
{
    return link_head_at(fields, at).changed;
}

template <int dim>
STARCELL_INLINE void finish_copy(const plane_table *fields, const gpu_step *arguments, grid_point at)
{
    const int copy = at.layer;
    float forces[MAX_COMPONENTS] = {};
    sum_forces<dim>(forces, fields, arguments, at, copy);
    const step_arguments *step = &arguments->step;
    const step_plane plane = step_plane_at(fields, at.plane);
    const vector_plane out = vector_plane_at(&fields[STEP_OUT], at.plane);
    const vector_plane load = vector_plane_at(&fields[STEP_LOAD], at.plane);
    if (copy > 0)
        start_copy(&out, &load, &plane, step, dim, at.offset, copy);
    const float inverse = read_copy(&plane, step, step->mode, dim, at.offset, copy).inverse;
    UNROLL
    for (int i = 0; i < dim; i++)
        add_force(values_of(&out, at.offset, copy), step, step->mode, inverse, i, forces[i]);
}

template <int dim>
static void launch_step(const kernel_call *call, gpu_step arguments)
{
    const shape cells = call->operands[STEP_CELLS].shape;
    const size_t plane_bytes = static_cast<size_t>(plane_points(cells)) * (cell_room(cells) - 1) * sizeof(float4)
                               << dim;
    static const size_t room = room_for_forces();
    const int chunk = static_cast<int>(std::min<size_t>(call->count, std::max<size_t>(room / plane_bytes, 4)));
    arguments.forces = static_cast<float4 *>(kernel_scratch((chunk + 1) * plane_bytes));
    for (int first = call->first; arguments.forces && first < call->first + call->count; first += chunk) {
        const int count = std::min(chunk, call->first + call->count - first);
        arguments.first_plane = first - 1;
        launch_sparse<STEP_OPERANDS, gpu_step, further_pieces, find_forces<dim>>(
            call, arguments, {first - 1, count + 1, plane_points(cells), cell_room(cells) - 1});
        launch_sparse<STEP_OPERANDS, gpu_step, changed_copies, finish_copy<dim>>(
            call, arguments, {first, count, plane_points(cells), call->operands[STEP_LINKS].shape.components});
    }
}

void split_operator_hip(const kernel_call *call)
{
    gpu_step arguments = {*static_cast<const step_arguments *>(call->arguments), {}, nullptr, 0};
    const element_matrix *matrix = arguments.step.element->matrix;
    std::copy_n(matrix->coupling_single, COUPLINGS, arguments.coupling);
    (matrix->dim == 3 ? launch_step<3> : launch_step<2>)(call, arguments);
}

STARCELL_INLINE unsigned has_table(const plane_table *fields, const split_levels *, grid_point at)
{
    return static_cast<const label_head *>(table_plane(&fields[SPLIT_LABELS], at.plane))[at.offset].has_table;
}

STARCELL_INLINE void restrict_node(const plane_table *fields, const split_levels *levels, grid_point at)
{
    label_head *heads = static_cast<label_head *>(table_plane(&fields[SPLIT_LABELS], at.plane));
    const vector_plane out = vector_plane_at(&fields[SPLIT_OUT], at.plane);
    vector_plane in[MAX_TAPS];
    window_planes(in, &fields[SPLIT_IN], at.plane, plane_pair(&fields[SPLIT_IN], &fields[SPLIT_OUT]), INT_MIN, INT_MAX);
    exception_reader reader =
        reader_of(&fields[SPLIT_LABELS], heads, at, extent_of(fields[SPLIT_IN].shape, levels->dim), levels->dim);
    restrict_exceptions(&out, in, &reader, *levels, at.offset, heads[at.offset].copies);
}

void split_restrict_hip(const kernel_call *call)
{
    const point_range range = {call->first, call->count, plane_points(call->operands[SPLIT_OUT].shape), 1};
    launch_sparse<SPLIT_OPERANDS, split_levels, has_table, restrict_node>(
        call, *static_cast<const split_levels *>(call->arguments), range);
}

/* A fine node's place in the windows of the two coarse nodes round it, along one axis. */
struct parents {
    between place;
    int index;
    axis_pair axis;

    __host__ __device__ float weight(int side) const
    {
        return side ? place.share : 1 - place.share;
    }

    __host__ __device__ int tap(int side) const
    {
        return index - window_start(place.low + side, axis);
    }
};

/* Those of all copies of the fine node whose entries begin at `first`. */
STARCELL_INLINE uint64_t codes_of_node(const uint32_t *table, int first, split_levels levels)
{
    const uint32_t *word = table + first / COPIES_PER_WORD;
    if (1 << levels.fine_bits > COPIES_PER_WORD)
        return word[0] | static_cast<uint64_t>(word[1]) << 32;
    return word[0] >> (COPY_BITS * (first % COPIES_PER_WORD)) & ((uint64_t{1} << (COPY_BITS << levels.fine_bits)) - 1);
}

/* The points are the coarse cells. Layer l of one is the fine node that lies (l & 1, l >> 1 & 1, l >> 2) beyond its
 * first. */
struct prolongation {
    split_levels levels;
    extent fine, coarse;
    int first, end; /* the task's fine planes */

    __host__ __device__ parents node_along(int axis, grid_point cell, int beyond) const
    {
        const axis_pair pair = pair_along(fine, coarse, axis);
        const unsigned j = axis == 0 ? cell.plane : axis == 1 ? cell.offset / coarse.n[2] : cell.offset % coarse.n[2];
        const int index = static_cast<int>((j * pair.fine + pair.coarse - 1) / pair.coarse) + beyond;
        return {fine_place(index, pair), index, pair};
    }
};

/* The cell's fine nodes that take from a coarse one with a table. */
STARCELL_INLINE unsigned affected_nodes(const plane_table *fields, const prolongation *work, grid_point cell)
{
    const int y = cell.offset / work->coarse.n[2], z = cell.offset % work->coarse.n[2];
    unsigned nodes = 0;
    UNROLL
    for (int corner = 0; corner < MAX_CORNERS; corner++) {
        const int offset = offset_in(work->coarse, y + (corner >> 1 & 1), z + (corner >> 2));
        nodes |= has_table(fields, nullptr, {cell.plane + (corner & 1), offset, 0}) << corner;
    }
    if (!nodes)
        return 0;
    /* Along each axis in turn, the bits change from standing for corners to standing for nodes. */
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const unsigned near = axis == 0 ? 0x55 : axis == 1 ? 0x33 : 0x0F, shift = 1 << axis;
        const unsigned lower = nodes & near, upper = nodes >> shift & near;
        const int low = work->node_along(axis, cell, 0).place.low;
        nodes = 0;
        UNROLL
        for (int beyond = 0; beyond < 2; beyond++) {
            const parents node = work->node_along(axis, cell, beyond);
            const bool is_own =
                axis == 0 ? node.index >= work->first && node.index < work->end : node.index < work->fine.n[axis];
            if (is_own && node.place.low == low)
                nodes |= (lower | (node.weight(1) > 0 ? upper : 0)) << (beyond * shift);
        }
    }
    return nodes;
}

STARCELL_INLINE void prolong_node(const plane_table *fields, const prolongation *work, grid_point cell)
{
    const split_levels *levels = &work->levels;
    const extent coarse = work->coarse;
    parents along[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        along[axis] = work->node_along(axis, cell, cell.layer >> axis & 1);
    const grid_point at = {along[0].index, along[1].index * work->fine.n[2] + along[2].index, 0};
    for (int x = 0; x < 2 && along[0].weight(x) > 0; x++) {
        void *labels = table_plane(&fields[SPLIT_LABELS], along[0].place.low + x);
        UNROLL
        for (int corner = 0; corner < MAX_FACE_CORNERS; corner++) {
            const int y = corner & 1, z = corner >> 1;
            const int offset = offset_in(coarse, along[1].place.low + y, along[2].place.low + z);
            const float weight = along[0].weight(x) * along[1].weight(y) * along[2].weight(z);
            if (!(weight > 0) || !static_cast<const label_head *>(labels)[offset].has_table)
                continue;
            const uint32_t *table = label_table(labels, fields[SPLIT_LABELS].shape, offset);
            const int first =
                window_entry(*levels, along[0].tap(x), along[1].tap(y), levels->dim == 3 ? along[2].tap(z) : 0, 0);
            for (uint64_t codes = codes_of_node(table, first, *levels); codes != 0;) {
                const int copy = lowest_bit(codes) / COPY_BITS;
                const int code = copy_at_corner(static_cast<uint32_t>(codes >> (COPY_BITS * copy)), 0);
                codes -= static_cast<uint64_t>(code) << (COPY_BITS * copy);
                const vector_plane out = vector_plane_at(&fields[SPLIT_OUT], at.plane);
                const vector_plane in = vector_plane_at(&fields[SPLIT_IN], along[0].place.low + x);
                const exception found = {0, at.offset, copy, coarse_copy_of(copy, code), weight};
                prolong_exception(&out, &in, offset, &found);
            }
        }
    }
}

void split_prolong_hip(const kernel_call *call)
{
    const split_levels levels = *static_cast<const split_levels *>(call->arguments);
    const shape coarse = call->operands[SPLIT_IN].shape;
    const prolongation work = {levels, extent_of(call->operands[SPLIT_OUT].shape, levels.dim),
                               extent_of(coarse, levels.dim), call->first, call->first + call->count};
    const axis_pair planes = pair_along(work.fine, work.coarse, 0);
    const int first = fine_place(work.first, planes).low, last = fine_place(work.end - 1, planes).low;
    launch_sparse<SPLIT_OPERANDS, prolongation, affected_nodes, prolong_node>(
        call, work, {first, last + 1 - first, plane_points(coarse), MAX_CORNERS});
}
