#include "codelets/geometry/images.h"

#include "base/error.h"
#include "runtime/task/task.h"

#include <string.h>

enum { TO, FROM, OPERANDS, MIRRORED = OPERANDS };
/* A square of this edge stays in the cache while it is read across its rows. */
enum { BLOCK = 8 };

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* The same for any order of its arguments. */
static double mean_of_three(double a, double b, double c)
{
    const double low = a < b ? a : b, high = a < b ? b : a;
    const double least = c < low ? c : low, most = c > high ? c : high, middle = c < low ? low : c > high ? high : c;
    return middle + ((least - middle) + (most - middle)) / 3;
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

struct mirror_arguments {
    bool nodal, exchange;
};

static int mirror_index(int index, int count, bool nodal)
{
    return !nodal ? count - 1 - index : index > 0 ? count - index : 0;
}

static void mirror_plane(double *to, const double *a, const double *b, struct shape shape, bool nodal)
{
    for (int j = 0; j <= mirror_index(j, shape.rows, nodal) && j < shape.rows; j++) {
        const int row = j * shape.columns, image = mirror_index(j, shape.rows, nodal) * shape.columns;
        for (int k = 0; k < shape.columns; k++)
            to[row + k] = (a[row + k] + b[row + k]) + (a[image + k] + b[image + k]);
        for (int k = 0; k <= mirror_index(k, shape.columns, nodal) && k < shape.columns; k++) {
            double *near = &to[row + k], *far = &to[row + mirror_index(k, shape.columns, nodal)];
            *near = *far = (*near + *far) / 8;
        }
        memmove(to + image, to + row, (size_t)shape.columns * sizeof *to);
    }
}

static void mirror_mean_cpu(const struct kernel_call *call)
{
    const struct mirror_arguments *arguments = call->arguments;
    const struct shape shape = call->operands[TO].shape;
    for (int x = call->first; x < call->first + call->count; x++) {
        double *to = plane_at(&call->operands[TO], x);
        const double *image = plane_at(&call->operands[MIRRORED], mirror_index(x, shape.planes, arguments->nodal));
        mirror_plane(to, plane_at(&call->operands[FROM], x), image, shape, arguments->nodal);
        if (arguments->exchange && shape.rows > 1)
            exchange_in_plane(to, NULL, shape.rows);
    }
}

static struct codelet mirror_codelet = {.name = "symmetry_mirror", .cpu = mirror_mean_cpu};
REGISTER_CODELET(mirror_codelet)

int submit_mirror_mean(struct field *to, const struct field *from, enum design_space space, bool exchange)
{
    const struct mirror_arguments arguments = {space == DESIGN_NODAL, exchange};
    const struct operand operands[] = {{.field = to, .access = ACCESS_WRITE},
                                       {.field = from},
                                       {.field = from, .below = MIRROR_IMAGE, .above = arguments.nodal}};
    return submit_tasks(&mirror_codelet, operands, COUNT_OF(operands), &arguments, sizeof arguments);
}

/* The lines (x, y) along z with y - x in [first, first + count), periodically. In 2D a line is one value. */
struct diagonals {
    int first, count;
    bool packed; /* in a band, where line j of plane x is (x, x + first + j) */
};

static size_t line_values(struct shape shape)
{
    return shape_plane_values(shape) / (size_t)shape.planes;
}

static void pack_band_cpu(const struct kernel_call *call)
{
    const struct diagonals *diagonals = call->arguments;
    const struct shape shape = call->operands[FROM].shape;
    const size_t line = line_values(shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *band = plane_at(&call->operands[TO], x);
        const double *from = plane_at(&call->operands[FROM], x);
        for (int j = 0; j < diagonals->count; j++)
            memcpy(band + j * line, from + (x + diagonals->first + j) % shape.planes * line, line * sizeof *band);
    }
}

static void transpose_cpu(const struct kernel_call *call)
{
    const struct diagonals *diagonals = call->arguments;
    const struct shape shape = call->operands[TO].shape;
    const size_t line = line_values(shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *to = plane_at(&call->operands[TO], x);
        for (int j = 0; j < diagonals->count; j++) {
            const int y = wrap_index(x - diagonals->first - j, shape.planes);
            const double *from = plane_at(&call->operands[FROM], y);
            memcpy(to + y * line, from + (diagonals->packed ? j : x) * line, line * sizeof *to);
        }
    }
}

static struct codelet pack_codelet = {.name = "symmetry_pack", .cpu = pack_band_cpu};
REGISTER_CODELET(pack_codelet)
static struct codelet transpose_codelet = {.name = "symmetry_transpose", .cpu = transpose_cpu};
REGISTER_CODELET(transpose_codelet)

static int submit_diagonals(struct field *to, const struct field *from, struct diagonals diagonals)
{
    const struct operand operands[OPERANDS] = {
        [TO] = {.field = to, .access = diagonals.first == 0 ? ACCESS_WRITE : ACCESS_UPDATE},
        [FROM] = {.field = from, .below = diagonals.first + diagonals.count - 1, .above = -diagonals.first}};
    return submit_tasks(&transpose_codelet, operands, OPERANDS, &diagonals, sizeof diagonals);
}

/* A rank reads its own number of planes of each band, and the band's width more. */
struct shape transpose_band_shape(struct context *context, struct shape shape)
{
    const int bands = 2 * tiling_busy_ranks(context_ranks(context), shape.planes);
    return (struct shape){shape.planes, 1, (shape.planes + bands - 1) / bands, (int)line_values(shape),
                          PRECISION_DOUBLE};
}

int submit_transpose(struct field *to, const struct field *from, struct field *band)
{
    const int planes = field_shape(from).planes;
    if (!band)
        return submit_diagonals(to, from, (struct diagonals){0, planes, false});
    const int width = field_shape(band).rows;
    for (int first = 0; first < planes; first += width) {
        const struct diagonals diagonals = {first, smaller(width, planes - first), true};
        const struct operand operands[OPERANDS] = {
            [TO] = {.field = band, .access = ACCESS_WRITE}, [FROM] = {.field = from}};
        TRY(submit_tasks(&pack_codelet, operands, OPERANDS, &diagonals, sizeof diagonals));
        TRY(submit_diagonals(to, band, diagonals));
    }
    return STARCELL_OK;
}

static void exchange_mean_cpu(const struct kernel_call *call)
{
    const struct shape shape = call->operands[TO].shape;
    for (int x = call->first; x < call->first + call->count; x++) {
        double *plane = plane_at(&call->operands[TO], x);
        const double *transposed = plane_at(&call->operands[FROM], x);
        if (shape.rows > 1)
            exchange_in_plane(plane, transposed, shape.rows);
        else
            for (int k = 0; k < shape.columns; k++)
                plane[k] = (plane[k] + transposed[k]) / 2;
    }
}

static struct codelet exchange_codelet = {.name = "symmetry_exchange", .cpu = exchange_mean_cpu};
REGISTER_CODELET(exchange_codelet)

int submit_exchange_mean(struct field *field, const struct field *transposed)
{
    const struct operand operands[OPERANDS] = {
        [TO] = {.field = field, .access = ACCESS_UPDATE}, [FROM] = {.field = transposed}};
    return submit_tasks(&exchange_codelet, operands, OPERANDS, NULL, 0);
}
