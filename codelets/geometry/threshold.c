#include "codelets/geometry/threshold.h"

#include "codelets/operator/corner_sum.h"
#include "runtime/task/task.h"

enum { VOXELS, DESIGN, OPERANDS };

struct threshold_arguments {
    int dim, corners;
    double shares[MAX_CORNERS];
};

/* Summing differences keeps the mean of equal values exact, also where they equal the threshold. */
static void threshold_row(double *voxels, const double *const *corner_rows, int columns,
                          const struct threshold_arguments *arguments)
{
    for (int k = 0; k < columns; k++) {
        const int column[2] = {k, k + 1 < columns ? k + 1 : 0};
        const double first = corner_rows[0][k];
        double change = 0;
        for (int c = 1; c < arguments->corners; c++)
            change += arguments->shares[c] * (corner_rows[c][column[c >> (arguments->dim - 1)]] - first);
        voxels[k] = first + change > 0.5;
    }
}

static void threshold_cpu(const struct kernel_call *call)
{
    const struct threshold_arguments *arguments = call->arguments;
    const struct shape shape = call->operands[VOXELS].shape;
    const size_t columns = (size_t)shape.columns;
    for (int x = call->first; x < call->first + call->count; x++) {
        double *voxels = plane_at(&call->operands[VOXELS], x);
        const double *planes[2] = {plane_at(&call->operands[DESIGN], x), plane_at(&call->operands[DESIGN], x + 1)};
        for (int j = 0; j < shape.rows; j++) {
            const double *corner_rows[MAX_CORNERS];
            for (int c = 0; c < MAX_CORNERS; c++)
                corner_rows[c] = planes[c & 1] + (j + (c >> 1 & 1)) % shape.rows * columns;
            threshold_row(voxels + j * columns, corner_rows, shape.columns, arguments);
        }
    }
}

static struct codelet threshold_codelet = {.name = "design_threshold", .cpu = threshold_cpu};
REGISTER_CODELET(threshold_codelet)

int submit_threshold(struct field *voxels, const struct field *design, int dim, enum design_space space,
                     enum element_type element)
{
    struct threshold_arguments arguments = {.dim = dim, .corners = space == DESIGN_NODAL ? 1 << dim : 1};
    corner_volume_shares(arguments.shares, dim, element);
    const struct operand operands[OPERANDS] = {
        [VOXELS] = {.field = voxels, .access = ACCESS_WRITE}, [DESIGN] = {.field = design, .above = 1}};
    return submit_tasks(&threshold_codelet, operands, OPERANDS, &arguments, sizeof arguments);
}
