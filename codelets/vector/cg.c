#include "codelets/vector/cg.h"

#include "base/error.h"
#include "codelets/simd/isa.h"
#include "runtime/task/task.h"

ISA_DISPATCH_BY_PRECISION(cg_direction, DIRECTION_P)
ISA_DISPATCH_BY_PRECISION(cg_update, UPDATE_RESIDUAL)
ISA_DISPATCH_BY_PRECISION(cg_correct, CORRECT_CORRECTION)

static void cg_scalars_cpu(const struct kernel_call *call)
{
    cg_advance(own_planes(call, SCALARS_STATE), call->arguments, own_planes(call, SCALARS_TOTAL));
}

static struct codelet scalars_codelet = {
    .name = "cg_scalars", .cpu = cg_scalars_cpu, .hip = IF_HIP(cg_scalars_hip), .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(scalars_codelet)
static struct codelet direction_codelet = {
    .name = "cg_direction", .cpu = cg_direction_cpu, .hip = IF_HIP(cg_direction_hip)};
REGISTER_CODELET(direction_codelet)
static struct codelet update_codelet = {.name = "cg_update", .cpu = cg_update_cpu, .hip = IF_HIP(cg_update_hip)};
REGISTER_CODELET(update_codelet)
static struct codelet correct_codelet = {.name = "cg_correct", .cpu = cg_correct_cpu, .hip = IF_HIP(cg_correct_hip)};
REGISTER_CODELET(correct_codelet)

struct scalar_step {
    struct field *state;
    const struct reduction *sum;
    struct cg_control control;
};

static int submit_scalar_step(void *closure)
{
    const struct scalar_step *step = closure;
    if (step->sum)
        TRY(submit_reduction(step->sum));
    const struct operand operands[] = {[SCALARS_STATE] = {step->state, ACCESS_UPDATE, 0, 0},
                                       [SCALARS_TOTAL] = {step->sum ? step->sum->total : NULL, ACCESS_READ, 0, 0}};
    return submit_tasks(&scalars_codelet, operands, COUNT_OF(operands), &step->control, sizeof step->control);
}

int submit_cg_begin(struct field *state, struct cg_run run, const struct cg_history *history)
{
    return submit_scalar_step(&(struct scalar_step){state, NULL, {CG_BEGIN, run, *history}});
}

int submit_cg_scalars(struct field *state, enum cg_step step, const struct reduction *sum)
{
    struct scalar_step scalars = {state, sum, {.step = step}};
    /* Other ranks read the merged planes, which rules out one task for all. */
    return sum->by_rank ? submit_scalar_step(&scalars)
                        : submit_fused(field_context(state), &scalars_codelet, submit_scalar_step, &scalars);
}

int submit_cg_direction(struct field *direction, const struct field *preconditioned, const struct field *state)
{
    const struct operand operands[] = {[DIRECTION_P] = {direction, ACCESS_UPDATE, 0, 0},
                                       [DIRECTION_Z] = {preconditioned, ACCESS_READ, 0, 0},
                                       [DIRECTION_STATE] = {state, ACCESS_READ, 0, 0}};
    return submit_tasks(&direction_codelet, operands, COUNT_OF(operands), NULL, 0);
}

int submit_cg_update(const struct cg_vectors *vectors, const struct field *state, const struct reduction *sum)
{
    const struct operand operands[] = {[UPDATE_CORRECTION] = {vectors->correction, ACCESS_UPDATE, 0, 0},
                                       [UPDATE_RESIDUAL] = {vectors->residual, ACCESS_UPDATE, 0, 0},
                                       [UPDATE_DIRECTION] = {vectors->direction, ACCESS_READ, 0, 0},
                                       [UPDATE_PRODUCT] = {vectors->product, ACCESS_READ, 0, 0},
                                       [UPDATE_STATE] = {state, ACCESS_READ, 0, 0},
                                       [UPDATE_SUM] = {sum->partial, ACCESS_WRITE, 0, 0}};
    return submit_tasks(&update_codelet, operands, COUNT_OF(operands), NULL, 0);
}

int submit_cg_correct(struct field *solution, const struct field *correction, double factor)
{
    const struct operand operands[] = {
        [CORRECT_SOLUTION] = {solution, ACCESS_UPDATE, 0, 0}, [CORRECT_CORRECTION] = {correction, ACCESS_READ, 0, 0}};
    return submit_tasks(&correct_codelet, operands, COUNT_OF(operands), &factor, sizeof factor);
}
