#include "codelets/geometry/images.h"

#include "base/error.h"
#include "codelets/geometry/images_formulas.h"
#include "runtime/task/task.h"

#include <string.h>

/* A square of this edge stays in the cache while it is read across its rows. */
enum { BLOCK = 8 };

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Sets (j, k) and (k, j) of a square plane to their mean. With `other`, (j, k) is averaged with those two of it. */
static void exchange_in_plane(double *plane, const double *other, int n)
{
    for (int top = 0; top < n; top += BLOCK) {
        for (int left = top; left < n; left += BLOCK) {
            for (int j = top; j < smaller(top + BLOCK, n); j++) {
                for (int k = left > j ? left : j; k < smaller(left + BLOCK, n); k++) {
                    const int here = j * n + k, there = k * n + j;
                    plane[here] = plane[there] = other ? mean_of_three(plane[here], other[here], other[there])
                                                       : (plane[here] + plane[there]) / 2;
                }
            }
        }
    }
}

static void mirror_plane(double *to, const double *a, const double *b, struct shape shape, enum mirrored mirrored)
{
    for (int j = 0; j <= mirror_index(j, shape.rows, mirrored) && j < shape.rows; j++) {
        const int row = j * shape.columns, image = mirror_index(j, shape.rows, mirrored) * shape.columns;
        for (int k = 0; k < shape.columns; k++)
            to[row + k] = sum_of_four(a, b, row + k, image + k);
        for (int k = 0; k <= mirror_index(k, shape.columns, mirrored) && k < shape.columns; k++) {
            double *near = &to[row + k], *far = &to[row + mirror_index(k, shape.columns, mirrored)];
            *near = *far = (*near + *far) / 8;
        }
        memmove(to + image, to + row, (size_t)shape.columns * sizeof *to);
    }
}

static void mirror_mean_cpu(const struct kernel_call *call)
{
    const struct mirror_arguments *arguments = call->arguments;
    const struct shape shape = call->operands[IMAGES_TO].shape;
    for (int x = call->first; x < call->first + call->count; x++) {
        double *to = plane_at(&call->operands[IMAGES_TO], x);
        const double *image =
            plane_at(&call->operands[IMAGES_MIRRORED], mirror_index(x, shape.planes, arguments->mirrored));
        mirror_plane(to, plane_at(&call->operands[IMAGES_FROM], x), image, shape, arguments->mirrored);
        if (arguments->exchange && shape.rows > 1)
            exchange_in_plane(to, NULL, shape.rows);
    }
}

static struct codelet mirror_codelet = {
    .name = "symmetry_mirror", .cpu = mirror_mean_cpu, .hip = IF_HIP(mirror_mean_hip), .tabled = true};
REGISTER_CODELET(mirror_codelet)

int submit_mirror_mean(struct field *to, const struct field *from, enum design_space space, bool exchange)
{
    const struct mirror_arguments arguments = {field_shape(from).reflects ? MIRRORED_NOTHING
                                               : space == DESIGN_NODAL    ? MIRRORED_NODES
                                                                          : MIRRORED_VOXELS,
                                               exchange};
    const struct operand operands[] = {{.field = to, .access = ACCESS_WRITE},
                                       {.field = from},
                                       {.field = from,
                                        .below = arguments.mirrored == MIRRORED_NOTHING ? 0 : MIRROR_IMAGE,
                                        .above = arguments.mirrored == MIRRORED_NODES}};
    return submit_tasks(&mirror_codelet, operands, COUNT_OF(operands), &arguments, sizeof arguments);
}

static void pack_band_cpu(const struct kernel_call *call)
{
    const struct diagonals *diagonals = call->arguments;
    const struct shape shape = call->operands[IMAGES_FROM].shape;
    const size_t line = (size_t)line_values(shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *band = plane_at(&call->operands[IMAGES_TO], x);
        const double *from = plane_at(&call->operands[IMAGES_FROM], x);
        for (int j = 0; j < diagonals->count; j++)
            memcpy(band + j * line, from + (x + diagonals->first + j) % shape.planes * line, line * sizeof *band);
    }
}

static void transpose_cpu(const struct kernel_call *call)
{
    const struct diagonals *diagonals = call->arguments;
    const struct shape shape = call->operands[IMAGES_TO].shape;
    const size_t line = (size_t)line_values(shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *to = plane_at(&call->operands[IMAGES_TO], x);
        for (int j = 0; j < diagonals->count; j++) {
            const int y = wrap_index(x - diagonals->first - j, shape.planes);
            const double *from = plane_at(&call->operands[IMAGES_FROM], y);
            memcpy(to + y * line, from + (diagonals->packed ? j : x) * line, line * sizeof *to);
        }
    }
}

static struct codelet pack_codelet = {
    .name = "symmetry_pack", .cpu = pack_band_cpu, .hip = IF_HIP(pack_band_hip), .tabled = true};
REGISTER_CODELET(pack_codelet)
static struct codelet transpose_codelet = {
    .name = "symmetry_transpose", .cpu = transpose_cpu, .hip = IF_HIP(transpose_hip), .tabled = true};
REGISTER_CODELET(transpose_codelet)

static int submit_diagonals(struct field *to, const struct field *from, struct diagonals diagonals)
{
    const struct operand operands[] = {
        [IMAGES_TO] = {.field = to, .access = diagonals.first == 0 ? ACCESS_WRITE : ACCESS_UPDATE},
        [IMAGES_FROM] = {.field = from, .below = diagonals.first + diagonals.count - 1, .above = -diagonals.first}};
    return submit_tasks(&transpose_codelet, operands, COUNT_OF(operands), &diagonals, sizeof diagonals);
}

/* A rank reads its own number of planes of each band, and the band's width more. */
struct shape transpose_band_shape(struct context *context, struct shape shape)
{
    const int bands = 2 * tiling_busy_ranks(context_ranks(context), shape.planes);
    return (struct shape){
        shape.planes, 1, (shape.planes + bands - 1) / bands, line_values(shape), PRECISION_DOUBLE, 0, 0};
}

int submit_transpose(struct field *to, const struct field *from, struct field *band)
{
    const int planes = field_shape(from).planes;
    if (!band)
        return submit_diagonals(to, from, (struct diagonals){0, planes, false});
    const int width = field_shape(band).rows;
    for (int first = 0; first < planes; first += width) {
        const struct diagonals diagonals = {first, smaller(width, planes - first), true};
        const struct operand operands[] = {
            [IMAGES_TO] = {.field = band, .access = ACCESS_WRITE}, [IMAGES_FROM] = {.field = from}};
        TRY(submit_tasks(&pack_codelet, operands, COUNT_OF(operands), &diagonals, sizeof diagonals));
        TRY(submit_diagonals(to, band, diagonals));
    }
    return STARCELL_OK;
}

static void exchange_mean_cpu(const struct kernel_call *call)
{
    const struct shape shape = call->operands[IMAGES_TO].shape;
    for (int x = call->first; x < call->first + call->count; x++) {
        double *plane = plane_at(&call->operands[IMAGES_TO], x);
        const double *transposed = plane_at(&call->operands[IMAGES_FROM], x);
        if (shape.rows > 1)
            exchange_in_plane(plane, transposed, shape.rows);
        else
            for (int k = 0; k < shape.columns; k++)
                plane[k] = (plane[k] + transposed[k]) / 2;
    }
}

static struct codelet exchange_codelet = {
    .name = "symmetry_exchange", .cpu = exchange_mean_cpu, .hip = IF_HIP(exchange_mean_hip)};
REGISTER_CODELET(exchange_codelet)

int submit_exchange_mean(struct field *field, const struct field *transposed)
{
    const struct operand operands[] = {
        [IMAGES_TO] = {.field = field, .access = ACCESS_UPDATE}, [IMAGES_FROM] = {.field = transposed}};
    return submit_tasks(&exchange_codelet, operands, COUNT_OF(operands), NULL, 0);
}
