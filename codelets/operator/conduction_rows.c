/* The kernels of conduction.h on the CPU. The rows of nodes around a row of voxels are staged in float64. */
#include "codelets/simd/rows.h"

#include "codelets/operator/conduction_formulas.h"

struct walk {
    const struct kernel_call *call;
    const struct conduction_arguments *arguments;
    struct shape shape;
    size_t padded;
    double *staged; /* [state or its change][row parity][plane parity][component][padded] */
};

/* One plane of each voxel operand. */
struct layer {
    double *out;
    const double *weight, *curvature, *direction;
};

STARCELL_INLINE double *staged_row(const struct walk *walk, int operand, int x, int y, int i)
{
    const int row = ((operand - CONDUCTION_STATE) * 2 + (y & 1)) * 2 + (x & 1);
    return walk->staged + (size_t)(row * MAX_COMPONENTS + i) * walk->padded;
}

static void stage_row(const struct walk *walk, int operand, int x, int y)
{
    const void *plane = plane_at(&walk->call->operands[operand], x);
    const int columns = walk->shape.columns;
    for (int i = 0; plane && i < walk->shape.components; i++) {
        const size_t offset = row_offset(walk->shape, i, wrap_index(y, walk->shape.rows));
        double *out = staged_row(walk, operand, x, y, i);
        for (int z = 0; z < columns; z += LANES)
            store(out + z, walk->shape.precision == PRECISION_SINGLE
                               ? load_floats((const float *)plane + offset + z, columns - z)
                               : load_some((const double *)plane + offset + z, columns - z));
        close_row(out, columns);
    }
}

struct place {
    int x, y, z;
};

STARCELL_INLINE void load_corners(real corners[][MAX_COMPONENTS], const struct walk *walk, int operand, struct place at,
                                  int dim)
{
    UNROLL
    for (int c = 0; c < 1 << dim; c++) {
        const double *row = staged_row(walk, operand, at.x + (c & 1), at.y + (dim == 3 && c >> 1 & 1), 0);
        UNROLL
        for (int i = 0; i < dim; i++)
            corners[c][i] = load(row + (size_t)i * walk->padded + at.z + (c >> (dim - 1)));
    }
}

STARCELL_INLINE void do_voxels(const struct walk *walk, const struct layer *layer, struct place at, real *sums, int dim)
{
    const struct conduction_arguments *arguments = walk->arguments;
    const size_t voxel = row_offset(walk->shape, 0, at.y) + (size_t)at.z;
    const int count = walk->shape.columns - at.z;
    const real weight = layer->weight ? load_some(layer->weight + voxel, count) : splat(1);
    real state[MAX_CORNERS][MAX_COMPONENTS], fluxes[MAX_CORNERS][MAX_COMPONENTS], result;
    load_corners(state, walk, CONDUCTION_STATE, at, dim);
    find_fluxes(fluxes, state, &arguments->gradients, arguments->element->coupling, dim);
    if (arguments->job == TENSOR) {
        add_to_conductivity(sums, state, fluxes, weight, dim);
        return;
    }
    if (arguments->job == SENSITIVITY) {
        result = weight * weighted_dissipation(state, fluxes, arguments->adjoint, dim);
    } else {
        real change[MAX_CORNERS][MAX_COMPONENTS];
        load_corners(change, walk, CONDUCTION_STATE_CHANGE, at, dim);
        result = conduction_hessian_term(state, fluxes, change, weight, load_some(layer->curvature + voxel, count),
                                         load_some(layer->direction + voxel, count), arguments, dim);
    }
    store_some(layer->out + voxel, arguments->add ? load_some(layer->out + voxel, count) + result : result, count);
}

STARCELL_INLINE void do_layer(const struct walk *walk, int x, int dim)
{
    const struct planes *operands = walk->call->operands;
    const struct layer layer = {plane_at(&operands[CONDUCTION_OUT], x), plane_at(&operands[CONDUCTION_WEIGHT], x),
                                plane_at(&operands[CONDUCTION_CURVATURE], x),
                                plane_at(&operands[CONDUCTION_DIRECTION], x)};
    real sums[CONDUCTION_ENTRIES];
    for (int k = 0; k < CONDUCTION_ENTRIES; k++)
        sums[k] = splat(0);
    for (int y = dim == 3 ? -1 : 0; y < walk->shape.rows; y++) {
        for (int side = 0; side < 2; side++) {
            stage_row(walk, CONDUCTION_STATE, x + side, y + (dim == 3));
            stage_row(walk, CONDUCTION_STATE_CHANGE, x + side, y + (dim == 3));
        }
        for (int z = 0; y >= 0 && z < walk->shape.columns; z += LANES)
            do_voxels(walk, &layer, (struct place){x, y, z}, sums, dim);
    }
    for (int k = 0; walk->arguments->job == TENSOR && k < triangle_index(0, dim); k++)
        layer.out[k] = sum_lanes(sums[k]);
}

void ISA_NAME(conduction_cpu)(const struct kernel_call *call)
{
    const struct shape shape = call->operands[CONDUCTION_STATE].shape;
    const size_t padded = padded_length(shape.columns);
    const struct walk walk = {call, call->arguments, shape, padded,
                              kernel_scratch(padded * 8 * MAX_COMPONENTS * sizeof(double))};
    for (int x = call->first; walk.staged && x < call->first + call->count; x++)
        if (shape.components == 3)
            do_layer(&walk, x, 3);
        else
            do_layer(&walk, x, 2);
}
