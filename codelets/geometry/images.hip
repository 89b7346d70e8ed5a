#include "codelets/geometry/images_formulas.h"
#include "runtime/task/values_launch.h"

struct mirror_mean {
    double *to;
    plane_table from, mirrored;
    mirror_arguments how;

    __device__ double mean_at(int x, int j, int k) const
    {
        const shape extent = from.shape;
        const double *a = table_values(from, x),
                     *b = table_values(mirrored, mirror_index(x, extent.planes, how.mirrored));
        const int row = j * extent.columns, image = mirror_index(j, extent.rows, how.mirrored) * extent.columns;
        const int far = mirror_index(k, extent.columns, how.mirrored);
        return (sum_of_four(a, b, row + k, image + k) + sum_of_four(a, b, row + far, image + far)) / 8;
    }

    __device__ void operator()(place at) const
    {
        const int j = at.offset / from.shape.columns, k = at.offset % from.shape.columns;
        const double mean = mean_at(at.plane, j, k);
        to[at.index] = how.exchange && from.shape.rows > 1 ? (mean + mean_at(at.plane, k, j)) / 2 : mean;
    }
};

void mirror_mean_hip(const kernel_call *call)
{
    launch_values(call, mirror_mean{own<double>(call, IMAGES_TO), table_of(&call->operands[IMAGES_FROM]),
                                    table_of(&call->operands[IMAGES_MIRRORED]), arguments_of<mirror_arguments>(call)});
}

struct pack_band {
    double *band;
    plane_table from;
    diagonals lines;

    __device__ void operator()(place at) const
    {
        const int line = line_values(from.shape), j = at.offset / line,
                  y = (at.plane + lines.first + j) % from.shape.planes;
        if (j < lines.count)
            band[at.index] = table_values(from, at.plane)[y * line + at.offset % line];
    }
};

void pack_band_hip(const kernel_call *call)
{
    launch_values(call, pack_band{own<double>(call, IMAGES_TO), table_of(&call->operands[IMAGES_FROM]),
                                  arguments_of<diagonals>(call)});
}

struct transpose {
    double *to;
    int line;
    plane_table from;
    diagonals lines;

    __device__ void operator()(place at) const
    {
        const int y = at.offset / line, j = wrap_index(at.plane - lines.first - y, from.shape.planes);
        if (j < lines.count)
            to[at.index] = table_values(from, y)[(lines.packed ? j : at.plane) * line + at.offset % line];
    }
};

void transpose_hip(const kernel_call *call)
{
    launch_values(call, transpose{own<double>(call, IMAGES_TO), line_values(call->operands[IMAGES_TO].shape),
                                  table_of(&call->operands[IMAGES_FROM]), arguments_of<diagonals>(call)});
}

struct exchange_mean {
    double *values;
    const double *transposed;
    shape extent;

    __device__ void operator()(place at) const
    {
        const size_t here = at.index;
        const size_t there =
            here - at.offset + at.offset % extent.columns * extent.columns + at.offset / extent.columns;
        values[here] = extent.rows > 1 ? mean_of_three(values[here], transposed[here], transposed[there])
                                       : (values[here] + transposed[here]) / 2;
    }
};

void exchange_mean_hip(const kernel_call *call)
{
    launch_values(call, exchange_mean{own<double>(call, IMAGES_TO), own<double>(call, IMAGES_FROM),
                                      call->operands[IMAGES_TO].shape});
}
