#include "codelets/bloch/stress_stiffness.h"

#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

static void assembly_cpu(const struct kernel_call *call)
{
    struct plane_table fields[ASSEMBLY_OPERANDS];
    if (tables_of(fields, call, ASSEMBLY_OPERANDS))
        FOR_EACH_POINT (at, call)
            assemble_stencil(fields, call->arguments, at);
}

ISA_DISPATCH(stress_stiffness_cpu)

static struct codelet assembly_codelet = {
    .name = "stencil_assembly", .cpu = assembly_cpu, .hip = IF_HIP(stencil_assembly_hip)};
REGISTER_CODELET(assembly_codelet)
static struct codelet product_codelet = {
    .name = "stress_stiffness", .cpu = stress_stiffness_cpu, .hip = IF_HIP(stress_stiffness_hip)};
REGISTER_CODELET(product_codelet)

/* The integral of dN_a/dx_i dN_b/dx_j over a q1 voxel. */
static double slope_product(int dim, const double spacing[3], int a, int i, int b, int j)
{
    double product = (a >> i & 1) == (b >> j & 1) ? 1 : -1;
    for (int axis = 0; axis < dim; axis++)
        if (axis != i && axis != j)
            product *= (a >> axis & 1) == (b >> axis & 1) ? 1.0 / 3 : 1.0 / 6;
    return product / ((i == j ? 1 : 4) * spacing[i] * spacing[j]);
}

int submit_stencil_assembly(struct field *stencil, const struct field *stress, int dim, const double spacing[3])
{
    struct assembly_arguments voxel = {.dim = dim};
    for (int a = 0; a < 1 << dim; a++)
        for (int b = 0; b < 1 << dim; b++)
            for (int k = 0; k < dim * dim; k++)
                voxel.integrals[a][tensor_component(k / dim, k % dim)][b] -=
                    (float)slope_product(dim, spacing, a, k / dim, b, k % dim);
    const struct operand operands[] = {
        [ASSEMBLY_STENCIL] = {stencil, ACCESS_WRITE, 0, 0}, [ASSEMBLY_STRESS] = {stress, ACCESS_READ, 1, 0}};
    return submit_tasks(&assembly_codelet, operands, COUNT_OF(operands), &voxel, sizeof voxel);
}

int submit_stress_stiffness(struct level_vector out, const struct field *stencil, const struct bloch_wave *wave,
                            struct level_vector x)
{
    const struct operand operands[] = {[SOFTENING_OUT] = {out.nodes, ACCESS_WRITE, 0, 0},
                                       [SOFTENING_OUT + 1] = {out.copies, ACCESS_WRITE, 0, 0},
                                       [SOFTENING_IN] = {x.nodes, ACCESS_READ, 1, 1},
                                       [SOFTENING_IN + 1] = {x.copies, ACCESS_READ, 1, 1},
                                       [SOFTENING_STENCIL] = {stencil, ACCESS_READ, 0, 0}};
    return submit_tasks(&product_codelet, operands, COUNT_OF(operands), wave, sizeof *wave);
}
