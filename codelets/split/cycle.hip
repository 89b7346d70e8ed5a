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
        launch_sparse<STEP_OPERANDS, gpu_step, further_pieces, find_forces<dim>>(call, arguments, {first - 1, count + 1, cell_room(cells) - 1});
        launch_sparse<STEP_OPERANDS, gpu_step, changed_copies, finish_copy<dim>>(call, arguments, {first, count, call->operands[STEP_LINKS].shape.components});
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
    launch_sparse<SPLIT_OPERANDS, split_levels, has_table, restrict_node>(call, *static_cast<const split_levels *>(call->arguments), {call->first, call->count, 1});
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

STARCELL_INLINE void prolong_node(const plane_table *fields, const split_levels *levels, grid_point at)
{
    const extent fine = extent_of(fields[SPLIT_OUT].shape, levels->dim);
    const extent coarse = extent_of(fields[SPLIT_IN].shape, levels->dim);
    const int index[3] = {at.plane, at.offset / fine.n[2], at.offset % fine.n[2]};
    parents along[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        along[axis] = {fine_place(index[axis], pair_along(fine, coarse, axis)), index[axis],
                       pair_along(fine, coarse, axis)};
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
    launch_points<SPLIT_OPERANDS, split_levels, prolong_node>(call);
}
