/* Grid transfers on the CPU. Planes and rows are combined by whole vectors; only the step along a row, done at the
 * coarse end, picks single values, and where the grids are nested it too is vectorised. */
#define KERNEL_SINGLE
#include "codelets/simd/rows.h"

#include "codelets/multigrid/transfer_formulas.h"

#if STARCELL_VECTOR_BYTES == 64
#define EVERY_OTHER(k)                                                                                                 \
    (k), (k) + 2, (k) + 4, (k) + 6, (k) + 8, (k) + 10, (k) + 12, (k) + 14, (k) + 16, (k) + 18, (k) + 20, (k) + 22,     \
        (k) + 24, (k) + 26, (k) + 28, (k) + 30
#define IN_TURN(k)                                                                                                     \
    (k), (k) + 16, (k) + 1, (k) + 17, (k) + 2, (k) + 18, (k) + 3, (k) + 19, (k) + 4, (k) + 20, (k) + 5, (k) + 21,      \
        (k) + 6, (k) + 22, (k) + 7, (k) + 23
#elif STARCELL_VECTOR_BYTES == 32
#define EVERY_OTHER(k) (k), (k) + 2, (k) + 4, (k) + 6, (k) + 8, (k) + 10, (k) + 12, (k) + 14
#define IN_TURN(k) (k), (k) + 8, (k) + 1, (k) + 9, (k) + 2, (k) + 10, (k) + 3, (k) + 11
#else
#define EVERY_OTHER(k) (k), (k) + 2, (k) + 4, (k) + 6
#define IN_TURN(k) (k), (k) + 4, (k) + 1, (k) + 5
#endif

/* The fine planes or rows that have a weight. */
struct sources {
    int count;
    size_t index[MAX_TAPS];
    float weight[MAX_TAPS];
};

static struct sources sources_of(int j, struct axis_pair axis, bool voxels)
{
    const struct taps taps = coarse_taps(j, axis, voxels);
    const int fine = axis.fine + axis.ends;
    struct sources sources = {0};
    if (fine == 1)
        return (struct sources){1, {0}, {1}};
    for (int k = 0; k < MAX_TAPS; k++)
        if (taps.weight[k] > 0) {
            sources.index[sources.count] = (size_t)wrap_index(taps.first + k, fine);
            sources.weight[sources.count++] = taps.weight[k];
        }
    /* The voxels outside an octant take nothing, from a plane that the task has. */
    return sources.count > 0 ? sources : (struct sources){1, {(size_t)axis.fine}, {0}};
}

/* `out` has room for whole vectors. */
STARCELL_INLINE void blend(float *out, const float *const in[MAX_TAPS], const struct sources *sources, int length)
{
    for (int z = 0; z < length; z += LANES) {
        real sum = sources->weight[0] * load_some(in[0] + z, length - z);
        for (int k = 1; k < sources->count; k++)
            sum += sources->weight[k] * load_some(in[k] + z, length - z);
        store(out + z, sum);
    }
}

/* `row` may be read from -1 to two vectors past its end. */
STARCELL_INLINE void restrict_row(float *out, float *row, const struct taps *taps, int fine, int coarse)
{
    if (fine == 2 * coarse) {
        real before = splat(row[fine - 1]);
        for (int j = 0; j < coarse; j += LANES) {
            const real low = load(row + (size_t)2 * (size_t)j), high = load(row + (size_t)2 * (size_t)j + LANES);
            const real even = __builtin_shufflevector(low, high, EVERY_OTHER(0));
            const real odd = __builtin_shufflevector(low, high, EVERY_OTHER(1));
            store_some(out + j,
                       taps->weight[0] * shift_in(before, odd) + taps->weight[1] * even + taps->weight[2] * odd,
                       coarse - j);
            before = odd;
        }
        return;
    }
    row[-1] = row[fine - 1];
    row[fine] = row[0];
    row[fine + 1] = row[1];
    for (int j = 0; j < coarse; j++) {
        const float *in = row + taps[j].first, *weight = taps[j].weight;
        out[j] = (weight[0] * in[0] + weight[1] * in[1]) + (weight[2] * in[2] + weight[3] * in[3]);
    }
}

void ISA_NAME(restrict_cpu)(const struct kernel_call *call)
{
    const struct shape coarse = call->operands[TRANSFER_OUT].shape, fine = call->operands[TRANSFER_IN].shape;
    const bool voxels = *(const bool *)call->arguments;
    const struct level_pair pair = level_pair_of(fine, coarse);
    const int sheet_values = fine.rows * fine.columns;
    const size_t row_room = padded_length(fine.columns) + (size_t)2 * LANES, sheet_room = padded_length(sheet_values);
    float *row = kernel_scratch((row_room + sheet_room) * sizeof(float) + (size_t)coarse.rows * sizeof(struct sources) +
                                (size_t)coarse.columns * sizeof(struct taps));
    if (!row)
        return;
    memset(row, 0, row_room * sizeof(float));
    float *sheet = row + row_room;
    row += LANES;
    struct sources *rows = (struct sources *)(sheet + sheet_room);
    struct taps *columns = (struct taps *)(rows + coarse.rows);
    for (int y = 0; y < coarse.rows; y++)
        rows[y] = sources_of(y, pair.along[1], voxels);
    for (int z = 0; z < (fine.columns == 2 * coarse.columns ? 1 : coarse.columns); z++)
        columns[z] = coarse_taps(z, pair.along[2], voxels);

    for (int x = call->first; x < call->first + call->count; x++) {
        const struct sources planes = sources_of(x, pair.along[0], voxels);
        float *out = plane_at(&call->operands[TRANSFER_OUT], x);
        for (int i = 0; i < coarse.components; i++) {
            const float *in[MAX_TAPS] = {sheet};
            for (int k = 0; k < planes.count; k++)
                in[k] = (float *)plane_at(&call->operands[TRANSFER_IN], (int)planes.index[k]) + row_offset(fine, i, 0);
            blend(fine.rows == 1 ? row : sheet, in, &planes, sheet_values);
            for (int y = 0; y < coarse.rows; y++) {
                for (int k = 0; k < rows[y].count; k++)
                    in[k] = sheet + rows[y].index[k] * (size_t)fine.columns;
                if (fine.rows > 1)
                    blend(row, in, &rows[y], fine.columns);
                restrict_row(out + row_offset(coarse, i, y), row, columns, fine.columns, coarse.columns);
            }
        }
    }
}

struct prolongation {
    struct shape fine, coarse;
    size_t padded;
    float *expanded[2]; /* coarse planes, by their parity, with rows of the fine length */
    struct between *rows, *columns;
};

STARCELL_INLINE void expand_row(const struct prolongation *work, float *out, const float *in)
{
    const int fine = work->fine.columns, coarse = work->coarse.columns;
    if (fine == 2 * coarse) {
        for (int j = 0; j < coarse; j += LANES) {
            const real here = load_some(in + j, coarse - j);
            const real next =
                load_some(in + j + 1, coarse - j - 1) + (in[0] - keep_first(splat(in[0]), coarse - j - 1));
            const real middle = INTERPOLATE(here, next, 0.5F);
            store(out + (size_t)2 * (size_t)j, __builtin_shufflevector(here, middle, IN_TURN(0)));
            store(out + (size_t)2 * (size_t)j + LANES, __builtin_shufflevector(here, middle, IN_TURN(LANES / 2)));
        }
        return;
    }
    for (int z = 0; z < fine; z++) {
        const struct between place = work->columns[z];
        out[z] = INTERPOLATE(in[place.low], in[place.low + 1 < coarse ? place.low + 1 : 0], place.share);
    }
}

STARCELL_INLINE void expand_plane(const struct prolongation *work, const struct kernel_call *call, int x)
{
    const float *in = plane_at(&call->operands[TRANSFER_IN], x);
    for (size_t row = 0; row < (size_t)work->coarse.components * (size_t)work->coarse.rows; row++)
        expand_row(work, work->expanded[x & 1] + row * work->padded, in + row * (size_t)work->coarse.columns);
}

STARCELL_INLINE void add_plane(const struct prolongation *work, float *out, struct between plane)
{
    const float *low = work->expanded[plane.low & 1], *high = work->expanded[(plane.low + 1) & 1];
    const int columns = work->fine.columns, rows = work->coarse.rows;
    for (int i = 0; i < work->fine.components; i++)
        for (int y = 0; y < work->fine.rows; y++, out += columns) {
            const struct between row = work->rows[y];
            const size_t near = (size_t)(i * rows + row.low) * work->padded;
            const size_t far = (size_t)(i * rows + (row.low + 1 < rows ? row.low + 1 : 0)) * work->padded;
            for (int z = 0; z < columns; z += LANES) {
                const real first = INTERPOLATE(load(low + near + z), load(high + near + z), plane.share);
                const real second = INTERPOLATE(load(low + far + z), load(high + far + z), plane.share);
                store_some(out + z, load_some(out + z, columns - z) + INTERPOLATE(first, second, row.share),
                           columns - z);
            }
        }
}

void ISA_NAME(prolong_cpu)(const struct kernel_call *call)
{
    struct prolongation work = {.fine = call->operands[TRANSFER_OUT].shape,
                                .coarse = call->operands[TRANSFER_IN].shape};
    const struct level_pair pair = level_pair_of(work.fine, work.coarse);
    work.padded = padded_length(work.fine.columns);
    const size_t plane_room = (size_t)work.coarse.components * (size_t)work.coarse.rows * work.padded;
    work.expanded[0] = kernel_scratch(2 * plane_room * sizeof(float) +
                                      (size_t)(work.fine.rows + work.fine.columns) * sizeof(struct between));
    if (!work.expanded[0])
        return;
    work.expanded[1] = work.expanded[0] + plane_room;
    work.rows = (struct between *)(work.expanded[1] + plane_room);
    work.columns = work.rows + work.fine.rows;
    for (int y = 0; y < work.fine.rows; y++)
        work.rows[y] = fine_place(y, pair.along[1]);
    for (int z = 0; z < work.fine.columns && work.fine.columns != 2 * work.coarse.columns; z++)
        work.columns[z] = fine_place(z, pair.along[2]);

    int next = fine_place(call->first, pair.along[0]).low;
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct between plane = fine_place(x, pair.along[0]);
        for (; next <= plane.low + 1; next++)
            expand_plane(&work, call, next);
        add_plane(&work, plane_at(&call->operands[TRANSFER_OUT], x), plane);
    }
}
