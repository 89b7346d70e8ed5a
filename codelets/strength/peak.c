#include "codelets/strength/peak.h"

#include "runtime/task/task.h"

static void surface_stress_cpu(const struct kernel_call *call)
{
    struct plane_table fields[SURFACE_OPERANDS];
    if (tables_of(fields, call, SURFACE_OPERANDS))
        FOR_EACH_POINT (at, call)
            find_surface_stress(fields, call->arguments, at);
}

static void stress_census_cpu(const struct kernel_call *call)
{
    struct plane_table fields[CENSUS_OPERANDS];
    if (tables_of(fields, call, CENSUS_OPERANDS))
        FOR_EACH_POINT (at, call)
            count_stress(fields, call->arguments, at, sums_of_plane(call, CENSUS_OPERANDS, at));
}

static struct codelet surface_codelet = {
    .name = "surface_stress", .cpu = surface_stress_cpu, .hip = IF_HIP(surface_stress_hip)};
REGISTER_CODELET(surface_codelet)
static struct codelet census_codelet = {
    .name = "stress_census", .cpu = stress_census_cpu, .hip = IF_HIP(stress_census_hip)};
REGISTER_CODELET(census_codelet)

int submit_surface_stress(struct field *out, const struct field *stress, const struct field *input,
                          struct surface_arguments arguments)
{
    const int halo = arguments.smooth ? SURFACE_HALO : 0;
    const struct operand operands[] = {[SURFACE_OUT] = {out, ACCESS_WRITE, 0, 0},
                                       [SURFACE_STRESS] = {stress, ACCESS_READ, halo, halo},
                                       [SURFACE_SHARES] = {input, ACCESS_READ, halo, halo}};
    return submit_tasks(&surface_codelet, operands, COUNT_OF(operands), &arguments, sizeof arguments);
}

int submit_stress_census(const struct reduction *sums, const struct field *values, const struct field *input,
                         struct census_arguments census)
{
    const struct operand operands[] = {[CENSUS_VALUES] = {values, ACCESS_READ, 0, 0},
                                       [CENSUS_INPUT] = {input, ACCESS_READ, 0, 0},
                                       [CENSUS_OPERANDS] = {sums->partial, ACCESS_WRITE, 0, 0}};
    return submit_tasks(&census_codelet, operands, COUNT_OF(operands), &census, sizeof census);
}
