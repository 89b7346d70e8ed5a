#include "codelets/operator/turn.h"

#include "codelets/operator/turn_formulas.h"
#include "runtime/task/task.h"

#include <string.h>

/* Columns that are filled together, so that whole cache lines are written. */
enum { BAND = 16 };

STARCELL_INLINE void turn_band(const struct kernel_call *call, int first, int count, size_t word)
{
    const struct shape shape = call->operands[TURN_TO].shape;
    const char *sources[BAND];
    for (int k = 0; k < count; k++)
        sources[k] = plane_at(&call->operands[TURN_FROM], first + k);
    char *to = (char *)own_planes(call, TURN_TO) + (size_t)first * word;
    for (int x = call->first; x < call->first + call->count; x++)
        for (int i = 0; i < shape.components; i++)
            for (int y = 0; y < shape.rows; y++, to += (size_t)shape.columns * word) {
                const size_t offset = (size_t)turned_offset(shape, x, i, y) * word;
                for (int k = 0; k < count; k++)
                    memcpy(to + (size_t)k * word, sources[k] + offset, word);
            }
}

static void turn_cpu(const struct kernel_call *call)
{
    const struct shape shape = call->operands[TURN_TO].shape;
    for (int z = 0; z < shape.columns; z += BAND) {
        const int count = shape.columns - z < BAND ? shape.columns - z : BAND;
        if (shape.precision == PRECISION_SINGLE)
            turn_band(call, z, count, sizeof(float));
        else
            turn_band(call, z, count, sizeof(double));
    }
}

static struct codelet turn_codelet = {.name = "turn", .cpu = turn_cpu, .hip = IF_HIP(turn_hip)};
REGISTER_CODELET(turn_codelet)

int submit_turn(struct field *to, const struct field *from)
{
    const int other_planes = field_shape(from).planes - tiling_thinnest(field_tiling(to));
    const struct operand operands[] = {
        [TURN_TO] = {to, ACCESS_WRITE, 0, 0}, [TURN_FROM] = {from, ACCESS_READ, 0, other_planes}};
    return submit_tasks(&turn_codelet, operands, COUNT_OF(operands), NULL, 0);
}
