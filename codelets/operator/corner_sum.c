#include "codelets/operator/corner_sum.h"

#include "codelets/operator/corner_sum_formulas.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH(corner_sum_cpu)
ISA_DISPATCH(inverse_diagonal_cpu)

static struct codelet gather_codelet = {.name = "gather", .cpu = corner_sum_cpu, .hip = IF_HIP(corner_sum_hip)};
REGISTER_CODELET(gather_codelet)
static struct codelet scatter_codelet = {.name = "scatter", .cpu = corner_sum_cpu, .hip = IF_HIP(corner_sum_hip)};
REGISTER_CODELET(scatter_codelet)
static struct codelet inverse_diagonal_codelet = {
    .name = "inverse_diagonal", .cpu = inverse_diagonal_cpu, .hip = IF_HIP(inverse_diagonal_hip)};
REGISTER_CODELET(inverse_diagonal_codelet)

void corner_volume_shares(double shares[MAX_CORNERS], int dim, enum element_type type)
{
    /* p1's simplices meet in the corners of odd order. */
    for (int c = 0; c < 1 << dim; c++) {
        const bool shared = mode_order(c) % 2 == 1;
        const double p1_share = dim == 2 ? (shared ? 2 : 1) / 6.0 : (shared ? 5 : 1) / 24.0;
        shares[c] = type == ELEMENT_Q1 ? 1.0 / (1 << dim) : p1_share;
    }
}

static int submit_corner_sum(struct codelet *codelet, struct field *out, const struct field *in, int dim,
                             const double weights[MAX_CORNERS], double second_weight, bool to_nodes)
{
    struct corner_sum_arguments arguments = {.second_weight = second_weight, .shift = to_nodes ? -1 : 0};
    for (int c = 0; c < 1 << dim; c++) {
        const int at = to_nodes ? ~c : c;
        arguments.weight[at & 1][dim == 3 ? at >> 1 & 1 : 0][at >> (dim - 1) & 1] = weights[c];
    }
    const struct operand operands[] = {
        [CORNER_SUM_OUT] = {out, ACCESS_WRITE, 0, 0}, [CORNER_SUM_IN] = {in, ACCESS_READ, to_nodes, !to_nodes}};
    return submit_tasks(codelet, operands, COUNT_OF(operands), &arguments, sizeof arguments);
}

int submit_gather(struct field *voxels, const struct field *nodes, int dim, enum element_type type)
{
    double shares[MAX_CORNERS];
    corner_volume_shares(shares, dim, type);
    return submit_corner_sum(&gather_codelet, voxels, nodes, dim, shares, 0, false);
}

int submit_scatter(struct field *nodes, const struct field *voxels, int dim, enum element_type type)
{
    double shares[MAX_CORNERS];
    corner_volume_shares(shares, dim, type);
    return submit_corner_sum(&scatter_codelet, nodes, voxels, dim, shares, 0, true);
}

int submit_inverse_diagonal(struct field *nodes, const struct field *scale, int dim, const double weights[MAX_CORNERS],
                            double dilatation_weight)
{
    return submit_corner_sum(&inverse_diagonal_codelet, nodes, scale, dim, weights, dilatation_weight, true);
}
