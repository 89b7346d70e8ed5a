/* The operator on the CPU, in the precision of the file that includes this. It marches from row to row, a vector of
 * voxels at a time: in 3D along y between two planes, which are its two sheets, and in 2D along x in a single sheet. */
#ifndef STARCELL_CODELETS_OPERATOR_OPERATOR_ROWS_H
#define STARCELL_CODELETS_OPERATOR_OPERATOR_ROWS_H

#include "codelets/simd/rows.h"

#include "codelets/operator/operator_formulas.h"

/* What a strip of rows may occupy of a core's own cache, and the values per voxel that it touches. */
enum { STRIP_BYTES = 512 << 10, STRIP_VALUES = 18, MIN_STRIP_ROWS = 16, CACHE_LINE = 64 };

struct marching_state {
    real face[MAX_FACE_CORNERS][MAX_COMPONENTS], carried[MAX_FACE_CORNERS][MAX_COMPONENTS];
    real forces[MAX_FACE_CORNERS][MAX_COMPONENTS]; /* on the corners of the row just finished */
};

/* The rows that later steps will read or write. Asking for them while computing hides the memory's latency, which the
 * processor's own prefetcher does not on such short runs. */
struct coming_rows {
    const char *start[3 * MAX_COMPONENTS + MAX_TERMS + 1];
    int count;
};

struct operator_task {
    const struct kernel_call *call;
    struct shape shape;
    int vectors; /* per row */
    size_t padded, component_stride;
    int terms;
    const scalar *coupling[MAX_TERMS];
    scalar affine[3][MAX_COMPONENTS], first_weight[MAX_COMPONENTS], weight[MAX_COMPONENTS];
    bool single_out, beyond_cache;

    struct marching_state *states; /* one per vector */
    scalar *staged[2];             /* [sheet][component][padded]: this step's far row, and the next one's */
    real *pending;                 /* [row][vector][component]: forces on the upper sheet, for the next plane */
};

/* Where one row starts in each operand; NULL for those left out. */
struct row {
    const scalar *x, *load, *diagonal, *scale;
    char *out;
};

STARCELL_INLINE struct row plane_start(const struct operator_task *task, int x, bool own, bool with_scale)
{
    const struct planes *operands = task->call->operands;
    const bool presmooth = ((const struct operator_arguments *)task->call->arguments)->mode == OPERATOR_PRESMOOTH;
    return (struct row){plane_at(&operands[OPERATOR_X], x), own ? plane_at(&operands[OPERATOR_LOAD], x) : NULL,
                        own || presmooth ? plane_at(&operands[OPERATOR_DIAGONAL], x) : NULL,
                        with_scale ? plane_at(&operands[OPERATOR_SCALE], x) : NULL,
                        own ? plane_at(&operands[OPERATOR_OUT], x) : NULL};
}

STARCELL_INLINE void stage_row(const struct operator_task *task, scalar *staged, const struct row *plane, size_t offset,
                               enum operator_mode mode, int dim)
{
    const int columns = task->shape.columns;
    if (!plane->x)
        return;
    UNROLL
    for (int i = 0; i < dim; i++, staged += task->padded) {
        const scalar *x = plane->x + offset + (size_t)i * task->component_stride;
        for (int z = 0; z < columns; z += LANES) {
            real value = load_some(x + z, columns - z);
            if (mode == OPERATOR_PRESMOOTH)
                value =
                    first_iterate(value, load_some(plane->diagonal + offset + z, columns - z), task->first_weight[i]);
            store(staged + z, value);
        }
        staged[columns] = staged[0];
    }
}

/* The corners of a face are numbered by sheet first, then by column. */
STARCELL_INLINE void load_face(real corners[][MAX_COMPONENTS], const scalar *staged, size_t padded, int dim)
{
    UNROLL
    for (int corner = 0; corner < 1 << (dim - 1); corner++) {
        const int sheet = dim == 3 ? corner & 1 : 0, next = corner >> (dim - 2);
        UNROLL
        for (int i = 0; i < dim; i++)
            corners[corner][i] = load(staged + (size_t)(sheet * dim + i) * padded + next);
    }
}

STARCELL_INLINE void start_marching(const struct operator_task *task, const scalar *staged, int dim)
{
    for (int v = 0; v < task->vectors; v++) {
        struct marching_state *state = &task->states[v];
        load_face(state->face, staged + (size_t)v * LANES, task->padded, dim);
        to_modes(state->face, dim - 1, dim);
        memset(state->carried, 0, sizeof state->carried[0] << (dim - 1));
    }
}

STARCELL_INLINE void march_row(const struct operator_task *task, const scalar *restrict staged,
                               const scalar *restrict scale, const struct coming_rows *coming, size_t ahead, int dim,
                               bool p1, bool strained, int terms)
{
    struct marching_state *restrict state = task->states;
    const scalar *restrict solid = task->coupling[TERM_SOLID], *restrict dilatation = task->coupling[TERM_DILATATION];
    const size_t padded = task->padded, stride = task->component_stride;
    const int columns = task->shape.columns;
    for (int z = 0; z < columns; z += LANES, state++) {
        real far[MAX_FACE_CORNERS][MAX_COMPONENTS], coefficients[MAX_TERMS];
        for (int k = 0; k < coming->count && z * sizeof(scalar) % CACHE_LINE == 0; k++)
            __builtin_prefetch(coming->start[k] + (ahead + (size_t)z) * sizeof(scalar));
        load_face(far, staged + z, padded, dim);
        UNROLL
        for (int term = 0; term < terms; term++)
            coefficients[term] = load_some(scale + (size_t)term * stride + z, columns - z);
        march(state->face, state->carried, far, coefficients, (const scalar *const[]){solid, dilatation}, terms,
              strained ? task->affine : NULL, dim, p1, dim - 2);
        UNROLL
        for (int corner = 0; corner < 1 << (dim - 1); corner++) {
            UNROLL
            for (int i = 0; i < dim; i++)
                state->forces[corner][i] = far[corner][i];
        }
    }
}

typedef void row_marcher(const struct operator_task *task, const scalar *staged, const scalar *scale,
                         const struct coming_rows *coming, size_t ahead);

#define ROW_MARCHER(name, dim, p1, strained, terms)                                                                    \
    static void name(const struct operator_task *task, const scalar *staged, const scalar *scale,                      \
                     const struct coming_rows *coming, size_t ahead)                                                   \
    {                                                                                                                  \
        march_row(task, staged, scale, coming, ahead, dim, p1, strained, terms);                                       \
    }
ROW_MARCHER(march_2d_q1, 2, false, false, 1)
ROW_MARCHER(march_3d_q1, 3, false, false, 1)
ROW_MARCHER(march_2d_q1_strained, 2, false, true, 1)
ROW_MARCHER(march_3d_q1_strained, 3, false, true, 1)
ROW_MARCHER(march_2d_p1, 2, true, true, 1)
ROW_MARCHER(march_3d_p1, 3, true, true, 1)
ROW_MARCHER(march_2d_q1_both, 2, false, true, MAX_TERMS)
ROW_MARCHER(march_3d_q1_both, 3, false, true, MAX_TERMS)
ROW_MARCHER(march_2d_p1_both, 2, true, true, MAX_TERMS)
ROW_MARCHER(march_3d_p1_both, 3, true, true, MAX_TERMS)

static row_marcher *marcher_for(const struct operator_arguments *arguments, int terms)
{
    const bool flat = arguments->element->dim == 2;
    if (terms > 1 && arguments->element->type == ELEMENT_P1)
        return flat ? march_2d_p1_both : march_3d_p1_both;
    if (terms > 1)
        return flat ? march_2d_q1_both : march_3d_q1_both;
    if (arguments->element->type == ELEMENT_P1)
        return flat ? march_2d_p1 : march_3d_p1;
    if (arguments->strained)
        return flat ? march_2d_q1_strained : march_3d_q1_strained;
    return flat ? march_2d_q1 : march_3d_q1;
}

/* The force on the nodes of vector v, from the voxels on either side of each along the row. */
STARCELL_INLINE real node_force(const struct operator_task *task, int v, int sheet, int i, int dim)
{
    const struct marching_state *states = task->states;
    const int next = sheet | 1 << (dim - 2), last = task->shape.columns - 1;
    const real before =
        v > 0 ? states[v - 1].forces[next][i] : splat(states[last / LANES].forces[next][i][last % LANES]);
    return states[v].forces[sheet][i] + shift_in(before, states[v].forces[next][i]);
}

STARCELL_INLINE real load_if_given(const scalar *values, size_t offset, int count)
{
    return values ? load_some(values + offset, count) : splat(0);
}

/* Writes component i of `count` nodes, and returns their share of the sum. */
STARCELL_INLINE real finish_nodes(const struct operator_task *task, struct row plane, size_t node, int count, int i,
                                  real product, enum operator_mode mode)
{
    const size_t at = node + (size_t)i * task->component_stride;
    const bool smoothing = mode == OPERATOR_PRESMOOTH || mode == OPERATOR_SMOOTH;
    const real diagonal = smoothing ? load_some(plane.diagonal + node, count) : splat(0);
    const real read = mode == OPERATOR_RESIDUAL ? splat(0) : load_some(plane.x + at, count);
    const real x = mode == OPERATOR_PRESMOOTH ? first_iterate(read, diagonal, task->first_weight[i]) : read;
    const real load = mode == OPERATOR_PRESMOOTH ? read : load_if_given(plane.load, at, count);
    const real result = operator_result(mode, product, x, load, diagonal, task->weight[i]);
    if (task->single_out)
        store_floats((float *)plane.out + at, result, count);
    else
        store_some((scalar *)plane.out + at, result, count);
    return keep_first(operator_summand(mode, result, x, load), count);
}

/* Without an output row, in the plane below the slab, only the forces on the upper sheet are wanted. */
STARCELL_INLINE real finish_row(const struct operator_task *task, struct row plane, size_t offset, real *pending,
                                enum operator_mode mode, int dim)
{
    real sum = splat(0);
    for (int v = 0; v < task->vectors; v++, pending += MAX_COMPONENTS) {
        UNROLL
        for (int i = 0; i < dim; i++) {
            if (plane.out) {
                const real product = node_force(task, v, 0, i, dim);
                sum += finish_nodes(task, plane, offset + (size_t)v * LANES, task->shape.columns - v * LANES, i,
                                    dim == 3 ? product + pending[i] : product, mode);
            }
            if (dim == 3)
                pending[i] = node_force(task, v, 1, i, dim);
        }
    }
    return sum;
}

STARCELL_INLINE void add_to_sum(const struct operator_task *task, int x, real sum, bool first)
{
    double *partial = plane_at(&task->call->operands[OPERATOR_SUM], x);
    if (partial)
        *partial = first ? sum_lanes(sum) : *partial + sum_lanes(sum);
}

STARCELL_INLINE void stage_plane_2d(const struct operator_task *task, int x, enum operator_mode mode)
{
    const struct row plane = plane_start(task, x, false, false);
    stage_row(task, task->staged[x & 1], &plane, 0, mode, 2);
}

/* Rows are staged a step early: a vector read across two stores just made would wait for both. */
STARCELL_INLINE void apply_2d(const struct operator_task *task, row_marcher *marcher, enum operator_mode mode)
{
    const int first = task->call->first, end = first + task->call->count;
    stage_plane_2d(task, first - 1, mode);
    stage_plane_2d(task, first, mode);
    start_marching(task, task->staged[(first - 1) & 1], 2);
    for (int x = first - 1; x < end; x++) {
        const struct row plane = plane_start(task, x, x >= first, true);
        if (x + 1 < end)
            stage_plane_2d(task, x + 2, mode);
        marcher(task, task->staged[(x + 1) & 1], plane.scale, &(struct coming_rows){.count = 0}, 0);
        if (x >= first)
            add_to_sum(task, x, finish_row(task, plane, 0, task->pending, mode, 2), true);
    }
}

STARCELL_INLINE void stage_rows_3d(const struct operator_task *task, const struct row sheets[2], int y,
                                   enum operator_mode mode)
{
    const size_t offset = row_offset(task->shape, 0, wrap_index(y, task->shape.rows));
    for (int sheet = 0; sheet < 2; sheet++)
        stage_row(task, task->staged[y & 1] + (size_t)(3 * sheet) * task->padded, &sheets[sheet], offset, mode, 3);
}

/* For row 0. The upper sheet is staged two rows ahead of the lower one's output. */
STARCELL_INLINE struct coming_rows coming_rows_of(const struct operator_task *task, const struct row sheets[2],
                                                  enum operator_mode mode)
{
    struct coming_rows coming = {.count = 0};
    const size_t staging_lead = 2 * (size_t)task->shape.columns;
    if (!task->beyond_cache)
        return coming;
    for (int term = 0; term < task->terms; term++)
        coming.start[coming.count++] = (const char *)(sheets[0].scale + (size_t)term * task->component_stride);
    if (mode == OPERATOR_PRESMOOTH || (mode == OPERATOR_SMOOTH && sheets[0].out))
        coming.start[coming.count++] =
            (const char *)(mode == OPERATOR_SMOOTH ? sheets[0].diagonal : sheets[1].diagonal + staging_lead);
    for (size_t at = 0; at < MAX_COMPONENTS * task->component_stride; at += task->component_stride) {
        if (sheets[1].x)
            coming.start[coming.count++] = (const char *)(sheets[1].x + at + staging_lead);
        if (sheets[0].load)
            coming.start[coming.count++] = (const char *)(sheets[0].load + at);
        if (sheets[0].out && task->single_out == (sizeof(scalar) == sizeof(float)))
            coming.start[coming.count++] = sheets[0].out + at * sizeof(scalar);
    }
    return coming;
}

/* The voxels between planes x and x + 1 that touch the rows [first, end). */
STARCELL_INLINE void apply_layer(const struct operator_task *task, row_marcher *marcher, int x, int first, int end,
                                 enum operator_mode mode)
{
    const struct row sheets[2] = {plane_start(task, x, x >= task->call->first, true),
                                  plane_start(task, x + 1, false, false)};
    const struct coming_rows coming = coming_rows_of(task, sheets, mode);
    real sum = splat(0);
    stage_rows_3d(task, sheets, first - 1, mode);
    stage_rows_3d(task, sheets, first, mode);
    start_marching(task, task->staged[(first - 1) & 1], 3);
    for (int y = first - 1; y < end; y++) {
        const size_t offset = row_offset(task->shape, 0, wrap_index(y, task->shape.rows));
        if (y + 1 < end)
            stage_rows_3d(task, sheets, y + 2, mode);
        marcher(task, task->staged[(y + 1) & 1], sheets[0].scale + offset, &coming, row_offset(task->shape, 0, y + 1));
        if (y >= first)
            sum += finish_row(task, sheets[0], offset,
                              task->pending + (size_t)(y - first) * (size_t)task->vectors * MAX_COMPONENTS, mode, 3);
    }
    if (sheets[0].out)
        add_to_sum(task, x, sum, first == 0);
}

STARCELL_INLINE int strip_rows(struct shape shape)
{
    const int fitting = STRIP_BYTES / (STRIP_VALUES * (int)sizeof(scalar)) / shape.columns;
    const int most = fitting < MIN_STRIP_ROWS ? MIN_STRIP_ROWS : fitting, strips = (shape.rows + most - 1) / most;
    return (shape.rows + strips - 1) / strips;
}

/* By value, so that the compiler knows that no store changes it. */
STARCELL_INLINE void apply_slab(struct operator_task task, enum operator_mode mode)
{
    const struct operator_arguments *arguments = task.call->arguments;
    const int rows = task.shape.rows, strip = strip_rows(task.shape);
    row_marcher *marcher = marcher_for(arguments, task.terms);
    if (arguments->element->dim == 2) {
        apply_2d(&task, marcher, mode);
        return;
    }
    for (int y = 0; y < rows; y += strip)
        for (int x = task.call->first - 1; x < task.call->first + task.call->count; x++)
            apply_layer(&task, marcher, x, y, y + strip < rows ? y + strip : rows, mode);
}

static bool prepare_task(struct operator_task *task, const struct kernel_call *call)
{
    const struct operator_arguments *arguments = call->arguments;
    const struct shape shape = call->operands[OPERATOR_OUT].shape;
    *task = (struct operator_task){.call = call,
                                   .shape = shape,
                                   .vectors = (shape.columns + LANES - 1) / LANES,
                                   .padded = padded_length(shape.columns),
                                   .component_stride = row_offset(shape, 1, 0),
                                   .terms = call->operands[OPERATOR_SCALE].shape.components,
                                   .single_out = shape.precision == PRECISION_SINGLE,
                                   .beyond_cache = shape_plane_bytes(shape) * (size_t)shape.planes > STRIP_BYTES};
    for (int term = 0; term < task->terms; term++)
#ifdef KERNEL_SINGLE
        task->coupling[term] = arguments->element[term].coupling_single;
#else
        task->coupling[term] = arguments->element[term].coupling;
#endif
    for (int i = 0; i < MAX_COMPONENTS; i++) {
        task->first_weight[i] = (scalar)arguments->first_weight[i];
        task->weight[i] = (scalar)arguments->weight[i];
        for (int axis = 0; axis < 3; axis++)
            task->affine[axis][i] = (scalar)arguments->strain.at[axis][i];
    }
    const size_t vectors = (size_t)task->vectors, staged = (size_t)2 * MAX_COMPONENTS * task->padded;
    task->states = kernel_scratch(vectors * sizeof(struct marching_state) + 2 * staged * sizeof(scalar) +
                                  vectors * (size_t)strip_rows(shape) * MAX_COMPONENTS * sizeof(real));
    if (!task->states)
        return false;
    task->staged[0] = (scalar *)(task->states + vectors);
    task->staged[1] = task->staged[0] + staged;
    task->pending = (real *)(task->staged[1] + staged);
    memset(task->staged[0], 0, 2 * staged * sizeof(scalar));
    return true;
}

#endif
