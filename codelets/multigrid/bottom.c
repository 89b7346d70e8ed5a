#include "codelets/multigrid/bottom.h"

#include "runtime/task/task.h"

typedef double real, scalar;
#include "codelets/multigrid/bottom_formulas.h"

static void bottom_invert_cpu(const struct kernel_call *call)
{
    const struct invert_arguments *arguments = call->arguments;
    const struct planes *scale = &call->operands[INVERT_SCALE];
    const struct bottom_element element = bottom_element_of(arguments->element, scale->shape.components);
    struct bottom_inverse *inverse = own_planes(call, INVERT_INVERSE);
    *inverse = (struct bottom_inverse){0};
    invert_bottom(inverse, scale->shape, plane_at(scale, 0), &element, &arguments->held, 0, 1);
}

static void bottom_solve_cpu(const struct kernel_call *call)
{
    solve_bottom(own_planes(call, SOLVE_SOLUTION), own_planes(call, SOLVE_INVERSE), own_planes(call, SOLVE_LOAD),
                 (int)shape_plane_values(call->operands[SOLVE_LOAD].shape) * call->count, 0, 1);
}

static struct codelet invert_codelet = {
    .name = "bottom_invert", .cpu = bottom_invert_cpu, .hip = IF_HIP(bottom_invert_hip), .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(invert_codelet)
static struct codelet solve_codelet = {
    .name = "bottom_solve", .cpu = bottom_solve_cpu, .hip = IF_HIP(bottom_solve_hip), .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(solve_codelet)

int submit_bottom_invert(struct field *inverse, struct stiffness stiffness, struct held held)
{
    const struct operand operands[] = {
        [INVERT_INVERSE] = {inverse, ACCESS_WRITE, 0, 0}, [INVERT_SCALE] = {stiffness.scale, ACCESS_READ, 0, 0}};
    const struct invert_arguments arguments = {stiffness.element, held};
    return submit_tasks(&invert_codelet, operands, COUNT_OF(operands), &arguments, sizeof arguments);
}

int submit_bottom_solve(struct field *solution, const struct field *inverse, const struct field *load)
{
    const struct operand operands[] = {[SOLVE_SOLUTION] = {solution, ACCESS_WRITE, 0, 0},
                                       [SOLVE_INVERSE] = {inverse, ACCESS_READ, 0, 0},
                                       [SOLVE_LOAD] = {load, ACCESS_READ, 0, 0}};
    return submit_tasks(&solve_codelet, operands, COUNT_OF(operands), NULL, 0);
}
