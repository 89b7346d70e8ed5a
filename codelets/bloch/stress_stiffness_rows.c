/* The CPU kernel of G x. Between the ends of a row that is off the seam, no phase or wrap enters, and the compiler
 * makes vectors of the sum. */
#include "codelets/bloch/stress_stiffness_formulas.h"
#include "codelets/simd/isa.h"

/* The share of the three neighbours that lie in one row of x. */
static void add_row(float *restrict out, const float *stencil, size_t points, const float *own, const float *beside,
                    int columns)
{
    for (int z = 1; z < columns - 1; z++)
        out[z] += stencil[z] * (beside[z - 1] - own[z]) + stencil[points + z] * (beside[z] - own[z]) +
                  stencil[2 * points + z] * (beside[z + 1] - own[z]);
}

static void soften_row(const struct plane_table *fields, int part, struct node start, int dim)
{
    const struct plane_table *in = &fields[SOFTENING_IN + part];
    const size_t points = (size_t)plane_points(in->shape), offset = (size_t)node_offset(in->shape, start);
    const float *stencil = (const float *)table_plane(&fields[SOFTENING_STENCIL], start.at[0]) + offset;
    for (size_t i = 0; i < (size_t)dim; i++) {
        float *out = (float *)table_plane(&fields[SOFTENING_OUT + part], start.at[0]) + i * points + offset;
        const float *own = (const float *)table_plane(in, start.at[0]) + i * points + offset;
        for (int z = 0; z < in->shape.columns; z++)
            out[z] = 0;
        for (int n = 0; n < neighbour_count(dim); n += 3) {
            const struct node row = neighbour_of(start, n + 1, dim);
            add_row(out, stencil + n * points, points, own,
                    (const float *)table_plane(in, row.at[0]) + i * points + node_offset(in->shape, row),
                    in->shape.columns);
        }
    }
}

void ISA_NAME(stress_stiffness_cpu)(const struct kernel_call *call)
{
    const struct bloch_wave *wave = call->arguments;
    struct plane_table fields[SOFTENING_OPERANDS];
    if (!tables_of(fields, call, SOFTENING_OPERANDS))
        return;
    const struct shape shape = fields->shape;
    for (int x = call->first; x < call->first + call->count; x++)
        for (int y = 0; y < shape.rows; y++) {
            const bool on_seam = ends_at(wave, 0, x, shape.planes) || ends_at(wave, 1, y, shape.rows);
            for (int part = 0; part < WAVE_PARTS && !on_seam && fields[SOFTENING_IN + part].segment_count > 0; part++)
                soften_row(fields, part, (struct node){{x, y, 0}}, wave->dim);
            for (int z = 0; z < shape.columns; z += on_seam ? 1 : shape.columns - 1)
                soften_node(fields, wave, (struct grid_point){x, y * shape.columns + z, 0});
        }
}
