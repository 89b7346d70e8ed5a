/* The loop over voxels. Each node adds the same terms in the same order, wherever the slabs end. */
#include "codelets/design/phase_field_voxel.h"
#include "codelets/simd/rows.h"

kernel_function ISA_NAME(phase_field_cpu);

/* A row of voxels touches 2 or 4 rows of nodes, numbered like the corners at its low end. */
enum { NODE_ROWS = VOXEL_CORNERS / 2 };

/* Padded rows. The forces on the corners at the high end are stored one entry further. */
struct voxel_rows {
    const struct kernel_call *call;
    struct shape shape;
    double *design[NODE_ROWS], *direction[NODE_ROWS], *force[VOXEL_CORNERS];
};

STARCELL_INLINE double row_energy(int dim, bool product, enum well_rule rule, const struct voxel_rows *staged)
{
    const int node_rows = 1 << (dim - 1), columns = staged->shape.columns;
    real energy = {0};
    for (int z = 0; z < columns; z += LANES) {
        struct sample corner[VOXEL_CORNERS];
        real force[VOXEL_CORNERS];
        UNROLL
        for (int c = 0; c < 1 << dim; c++) {
            corner[c].x = load(staged->design[c % node_rows] + z + c / node_rows);
            corner[c].y = product ? load(staged->direction[c % node_rows] + z + c / node_rows) : splat(0);
        }
        energy += keep_first(voxel_energy(dim, product, rule, staged->call->arguments, corner, force), columns - z);
        UNROLL
        for (int c = 0; c < 1 << dim; c++)
            store(staged->force[c] + z + c / node_rows, force[c]);
    }
    return sum_lanes(energy);
}

STARCELL_INLINE double row_energy_by_rule(int dim, bool product, enum well_rule rule, const struct voxel_rows *staged)
{
    if (rule == WELL_LUMPED)
        return row_energy(dim, product, WELL_LUMPED, staged);
    if (rule == WELL_SIMPLICES)
        return row_energy(dim, product, WELL_SIMPLICES, staged);
    return row_energy(dim, product, WELL_MULTILINEAR, staged);
}

static double do_row(const struct voxel_rows *staged, bool product)
{
    const struct phase_field *law = staged->call->arguments;
    if (law->dim == 2)
        return product ? row_energy_by_rule(2, true, law->rule, staged)
                       : row_energy_by_rule(2, false, law->rule, staged);
    return product ? row_energy_by_rule(3, true, law->rule, staged) : row_energy_by_rule(3, false, law->rule, staged);
}

static void add_forces(double *row, const double *low, double *high, int columns)
{
    high[0] = high[columns];
    for (int z = 0; z < columns; z += LANES)
        store_some(row + z, load_some(row + z, columns - z) + (load(low + z) + load(high + z)), columns - z);
}

/* A field that reflects has one value per voxel. Nothing then acts across its faces, so no force needs mirroring. */
static void stage_row(double *padded, const double *row, struct shape shape)
{
    pad_row(padded, row, shape.columns);
    if (shape.reflects)
        padded[shape.columns] = row[shape.columns - 1];
}

/* The voxels between the planes x and x + 1. Returns their energy, and adds to those of the two that the task owns. */
static double do_layer(const struct voxel_rows *staged, int x)
{
    const struct kernel_call *call = staged->call;
    const struct phase_field *law = call->arguments;
    const struct shape shape = staged->shape;
    const int node_rows = 1 << (law->dim - 1);
    const double *design[2], *direction[2];
    double *result[2];
    for (int side = 0; side < 2; side++) {
        const bool own = x + side >= call->first && x + side < call->first + call->count;
        design[side] = plane_at(&call->operands[PHASE_FIELD_DESIGN], x + side);
        direction[side] = plane_at(&call->operands[PHASE_FIELD_DIRECTION], x + side);
        result[side] = own ? plane_at(&call->operands[PHASE_FIELD_RESULT], x + side) : NULL;
    }
    if (result[1])
        memset(result[1], 0, shape_plane_bytes(shape));

    double energy = 0;
    for (int y = 0; y < shape.rows; y++) {
        const size_t offset[2] = {row_offset(shape, 0, y),
                                  row_offset(shape, 0, index_within(y + 1, shape.rows, shape.reflects))};
        for (int r = 0; r < node_rows; r++) {
            stage_row(staged->design[r], design[r % 2] + offset[r / 2], shape);
            if (direction[r % 2])
                stage_row(staged->direction[r], direction[r % 2] + offset[r / 2], shape);
        }
        energy += do_row(staged, direction[0] != NULL);
        for (int r = 0; r < node_rows; r++)
            if (result[r % 2])
                add_forces(result[r % 2] + offset[r / 2], staged->force[r], staged->force[node_rows + r],
                           shape.columns);
    }
    return energy;
}

static bool allocate_rows(struct voxel_rows *staged, const struct kernel_call *call)
{
    staged->call = call;
    staged->shape = call->operands[PHASE_FIELD_DESIGN].shape;
    const size_t length = padded_length(staged->shape.columns);
    double *rows = kernel_scratch(length * 4 * NODE_ROWS * sizeof *rows);
    for (int r = 0; rows && r < NODE_ROWS; r++, rows += 4 * length) {
        staged->design[r] = rows;
        staged->direction[r] = rows + length;
        staged->force[r] = rows + 2 * length;
        staged->force[NODE_ROWS + r] = rows + 3 * length;
    }
    return rows != NULL;
}

void ISA_NAME(phase_field_cpu)(const struct kernel_call *call)
{
    struct voxel_rows staged;
    if (!allocate_rows(&staged, call))
        return;
    double *result = own_planes(call, PHASE_FIELD_RESULT);
    if (result)
        do_layer(&staged, call->first - 1);

    for (int x = call->first; x < call->first + call->count; x++) {
        const double energy = do_layer(&staged, x);
        double *sum = plane_at(&call->operands[PHASE_FIELD_PARTIAL], x);
        if (sum)
            *sum = energy;
    }
}
