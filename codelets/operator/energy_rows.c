/* The kernels of energy.h on the CPU. The displacements that a kernel needs are staged as float64 rows, each sum of
 * states once per node, and the voxels between two rows are then taken a vector at a time. */
#include "codelets/simd/rows.h"

#include "codelets/operator/energy_formulas.h"

enum { STRIP_POINTS = 2048, MIN_STRIP_ROWS = 8, TRIANGLE = MAX_STRAINS * (MAX_STRAINS + 1) / 2 };

struct walk {
    const struct kernel_call *call;
    const struct energy_arguments *arguments;
    struct shape shape;
    size_t padded;
    double *staged; /* [row parity][plane parity][displacement][component][padded] */
};

/* One plane of each displacement operand. */
struct sheet {
    const void *state[MAX_STRAINS], *state_change;
};

STARCELL_INLINE double *staged_row(const struct walk *walk, int x, int y, int displacement, int i)
{
    return walk->staged +
           (size_t)((((y & 1) * 2 + (x & 1)) * MAX_STRAINS + displacement) * MAX_COMPONENTS + i) * walk->padded;
}

static struct sheet sheet_at(const struct walk *walk, int x)
{
    struct sheet sheet = {.state_change = plane_at(&walk->call->operands[ENERGY_STATE_CHANGE], x)};
    for (int b = 0; b < MAX_STRAINS; b++)
        sheet.state[b] = plane_at(&walk->call->operands[ENERGY_STATES + b], x);
    return sheet;
}

STARCELL_INLINE real load_state(const void *plane, size_t at, int count, bool single)
{
    return single ? load_floats((const float *)plane + at, count) : load_some((const double *)plane + at, count);
}

STARCELL_INLINE void stage_row(const struct walk *walk, const struct sheet *sheet, int x, int y, enum energy_job job,
                               int dim)
{
    const int columns = walk->shape.columns;
    const bool single = walk->shape.precision == PRECISION_SINGLE;
    const size_t stride = MAX_COMPONENTS * walk->padded;
    for (int i = 0; i < dim; i++) {
        const size_t offset = row_offset(walk->shape, i, wrap_index(y, walk->shape.rows));
        double *out = staged_row(walk, x, y, 0, i);
        for (int z = 0; z < columns; z += LANES) {
            const size_t at = offset + (size_t)z;
            real states[MAX_STRAINS], formed[MAX_STRAINS];
            UNROLL
            for (int b = 0; b < strain_count(dim); b++)
                states[b] = load_state(sheet->state[b], at, columns - z, single);
            const real change = job == HESSIAN ? load_state(sheet->state_change, at, columns - z, single) : splat(0);
            form_displacements(formed, states, change, walk->arguments, job, dim);
            UNROLL
            for (int k = 0; k < displacement_count(job, dim); k++)
                store(out + (size_t)k * stride + z, formed[k]);
        }
        for (int k = 0; k < displacement_count(job, dim); k++, out += stride)
            out[columns] = out[0];
    }
}

struct place {
    int x, y, z;
};

STARCELL_INLINE void load_corners(real corners[][MAX_COMPONENTS], const struct walk *walk, struct place at,
                                  int displacement, int dim)
{
    UNROLL
    for (int c = 0; c < 1 << dim; c++) {
        const double *row = staged_row(walk, at.x + (c & 1), at.y + (dim == 3 && c >> 1 & 1), displacement, 0);
        UNROLL
        for (int i = 0; i < dim; i++)
            corners[c][i] = load(row + (size_t)i * walk->padded + at.z + (c >> (dim - 1)));
    }
}

STARCELL_INLINE real work_between(const struct walk *walk, struct place at, int left, int right, int dim, bool p1)
{
    const struct energy_arguments *arguments = walk->arguments;
    real left_corners[MAX_CORNERS][MAX_COMPONENTS], right_corners[MAX_CORNERS][MAX_COMPONENTS];
    load_corners(left_corners, walk, at, left, dim);
    load_corners(right_corners, walk, at, right, dim);
    return mutual_work(left_corners, left == OWN_STATE ? &arguments->states->strain[arguments->load_case] : NULL,
                       right_corners, right == ADJOINT ? &arguments->adjoint.strain : &arguments->adjoint_change.strain,
                       arguments->states->element->coupling, dim, p1);
}

/* One plane of each voxel operand. */
struct layer {
    double *out;
    const double *weight, *curvature, *direction, *sensitivity;
};

STARCELL_INLINE void put_voxels(const struct walk *walk, double *out, real values, int count)
{
    store_some(out, walk->arguments->add ? load_some(out, count) + values : values, count);
}

STARCELL_INLINE void do_voxels(const struct walk *walk, const struct layer *layer, struct place at, real *sums,
                               enum energy_job job, int dim, bool p1)
{
    const struct states *states = walk->arguments->states;
    const size_t voxel = row_offset(walk->shape, 0, at.y) + (size_t)at.z;
    const int count = walk->shape.columns - at.z;
    if (job == SENSITIVITY) {
        put_voxels(walk, layer->out + voxel, work_between(walk, at, OWN_STATE, ADJOINT, dim, p1), count);
    } else if (job == HESSIAN) {
        const real term =
            hessian_term(load_some(layer->weight + voxel, count), load_some(layer->curvature + voxel, count),
                         load_some(layer->direction + voxel, count), load_some(layer->sensitivity + voxel, count),
                         work_between(walk, at, OWN_STATE, ADJOINT_CHANGE, dim, p1),
                         work_between(walk, at, STATE_CHANGE, ADJOINT, dim, p1));
        put_voxels(walk, layer->out + voxel, term, count);
    } else {
        real state[MAX_CORNERS][MAX_COMPONENTS], forces[MAX_STRAINS][MAX_CORNERS][MAX_COMPONENTS];
        for (int b = 0; b < strain_count(dim); b++) {
            load_corners(state, walk, at, b, dim);
            add_tensor_column(sums, forces, state, &states->strain[b], load_some(layer->weight + voxel, count), b, 0,
                              strain_count(dim), states->element->coupling, dim, p1);
        }
    }
}

/* The rows [first, end) of the voxels between planes x and x + 1. In 2D the lower plane is still staged. */
STARCELL_INLINE void do_layer(const struct walk *walk, int x, int first, int end, enum energy_job job, int dim, bool p1)
{
    const struct planes *operands = walk->call->operands;
    const struct sheet sheets[2] = {sheet_at(walk, x), sheet_at(walk, x + 1)};
    const struct layer layer = {plane_at(&operands[ENERGY_OUT], x), plane_at(&operands[ENERGY_WEIGHT], x),
                                plane_at(&operands[ENERGY_CURVATURE], x), plane_at(&operands[ENERGY_DIRECTION], x),
                                plane_at(&operands[ENERGY_SENSITIVITY], x)};
    const int sum_count = job == TENSOR ? triangle_index(0, strain_count(dim)) : 0;
    real sums[TRIANGLE];
    for (int k = 0; k < sum_count; k++)
        sums[k] = splat(0);
    for (int y = first - (dim == 3); y < end; y++) {
        for (int side = dim == 2 && x > walk->call->first; side < 2; side++)
            stage_row(walk, &sheets[side], x + side, y + (dim == 3), job, dim);
        for (int z = 0; y >= first && z < walk->shape.columns; z += LANES)
            do_voxels(walk, &layer, (struct place){x, y, z}, sums, job, dim, p1);
    }
    for (int k = 0; k < sum_count; k++)
        layer.out[k] = (first == 0 ? 0 : layer.out[k]) + sum_lanes(sums[k]);
}

STARCELL_INLINE void do_job(const struct kernel_call *call, enum energy_job job)
{
    const struct shape shape = call->operands[ENERGY_STATES].shape;
    const size_t padded = padded_length(shape.columns),
                 bytes = padded * 4 * MAX_STRAINS * MAX_COMPONENTS * sizeof(double);
    const struct walk walk = {call, call->arguments, shape, padded, kernel_scratch(bytes)};
    if (!walk.staged)
        return;
    memset(walk.staged, 0, bytes);
    const bool flat = shape.components == 2, p1 = walk.arguments->states->element->type == ELEMENT_P1;
    /* A strip of one plane is still in the cache when the next layer reads it again. */
    const int strip = STRIP_POINTS / shape.columns < MIN_STRIP_ROWS ? MIN_STRIP_ROWS : STRIP_POINTS / shape.columns;
    for (int y = 0; y < shape.rows; y += strip)
        for (int x = call->first; x < call->first + call->count; x++) {
            const int end = y + strip < shape.rows ? y + strip : shape.rows;
            /* In 2D, q1's zeros are too few to be worth code of their own. */
            if (flat)
                do_layer(&walk, x, 0, 1, job, 2, true);
            else if (p1)
                do_layer(&walk, x, y, end, job, 3, true);
            else
                do_layer(&walk, x, y, end, job, 3, false);
        }
}

void ISA_NAME(effective_tensor_cpu)(const struct kernel_call *call)
{
    do_job(call, TENSOR);
}

void ISA_NAME(sensitivity_cpu)(const struct kernel_call *call)
{
    do_job(call, SENSITIVITY);
}

void ISA_NAME(hessian_accumulate_cpu)(const struct kernel_call *call)
{
    do_job(call, HESSIAN);
}
