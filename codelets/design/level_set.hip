#include "codelets/design/level_set_formulas.h"

struct displace {
    displacement_values values;

    __device__ void operator()(place at) const
    {
        displace_value(&values, at.index);
    }
};

void displacement_hip(const kernel_call *call)
{
    launch_values(call, displace{displacement_values_of(call)});
}

struct climb_ramp {
    double *density;
    plane_table level_set;

    __device__ void operator()(place at) const
    {
        const star phi = star_at(level_set, at.plane, at.offset / level_set.shape.columns, 1);
        const double position = place_on_ramp(&phi, at.offset % level_set.shape.columns).position;
        density[at.index] = SMOOTH_STEP(position);
    }
};

void ramp_hip(const kernel_call *call)
{
    launch_values(call, climb_ramp{own<double>(call, RAMP_OUT), table_of(&call->operands[RAMP_LEVEL_SET])});
}

/* Each voxel collects from the seven stars that it belongs to, so that no two threads add to one value. */
struct collect_slopes {
    double *by_level_set;
    plane_table level_set, by_density;
    double price;

    __device__ ramp_slopes slopes_at(int x, int y, int z) const
    {
        const shape extent = level_set.shape;
        const star phi = star_at(level_set, x, y, 1);
        const int column = index_within(z, extent.columns, extent.reflects);
        on_ramp at = place_on_ramp(&phi, column);
        if (is_off_ramp(&at))
            return {};
        /* A star finds its mirrored planes and rows by itself. */
        if (extent.reflects && column != z)
            at.difference[COLUMNS] = -at.difference[COLUMNS];
        const int row = index_within(y, extent.rows, extent.reflects);
        return ramp_slopes_of(&at, table_values(by_density, x)[row * extent.columns + column] + price);
    }

    __device__ void operator()(place at) const
    {
        const int x = at.plane, y = at.offset / level_set.shape.columns, z = at.offset % level_set.shape.columns;
        double sum = slopes_at(x, y, z).by_value;
        for (int side = -1; side <= 1; side += 2)
            sum += side *
                   (slopes_at(x - side, y, z).by_difference[PLANES] + slopes_at(x, y - side, z).by_difference[ROWS] +
                    slopes_at(x, y, z - side).by_difference[COLUMNS]);
        by_level_set[at.index] += sum;
    }
};

void ramp_chain_hip(const kernel_call *call)
{
    launch_values(call, collect_slopes{own<double>(call, RAMP_OUT), table_of(&call->operands[RAMP_LEVEL_SET]),
                                       table_of(&call->operands[RAMP_BY_DENSITY]), arguments_of<double>(call)});
}
