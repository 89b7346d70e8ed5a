#include "geometry/grading.h"

static size_t nearest_cell(int index, int count)
{
    return (size_t)(index < 0 ? 0 : index < count ? index : count - 1);
}

double grading_cell_value(const struct grading *grading, int i, int j, int k)
{
    const int *cells = grading->cells;
    const size_t row = nearest_cell(i, cells[0]) * (size_t)cells[1] + nearest_cell(j, cells[1]);
    return grading->values[row * (size_t)cells[2] + nearest_cell(k, cells[2])];
}

struct grading_span grading_span(double point, int voxels)
{
    const double from_centre = point - voxels / 2.0, low = floor(from_centre / voxels);
    return (struct grading_span){(int)low, (from_centre - low * voxels) / voxels};
}

/* In this form it is exact where the two are equal. */
static double between(double low, double high, double share)
{
    return low + share * (high - low);
}

struct family_place grading_locate(const struct grading *grading, const struct grading_span spans[3])
{
    double planes[2], rows[2];
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 2; j++)
            rows[j] = between(grading_cell_value(grading, spans[0].low + i, spans[1].low + j, spans[2].low),
                              grading_cell_value(grading, spans[0].low + i, spans[1].low + j, spans[2].low + 1),
                              spans[2].share);
        planes[i] = between(rows[0], rows[1], spans[1].share);
    }
    return family_locate(&grading->family, between(planes[0], planes[1], spans[0].share));
}
