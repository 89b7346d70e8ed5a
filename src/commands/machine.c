#include "commands/machine.h"

#include "commands/checks.h"
#include "runtime/field/field.h"
#include "runtime/machine/describe.h"
#include "runtime/machine/ranks.h"

#include <stdlib.h>
#include <sys/resource.h>

int report_build(starcell_report *report)
{
    const struct runtime_build build = runtime_build();
    json_t *starpu =
        json_sprintf("%d.%d.%d", build.starpu_version[0], build.starpu_version[1], build.starpu_version[2]);
    return report_add(report, json_pack("{s{ss? so sb so ss}}", "build", "hip", build.hip, "starpu", starpu, "fxt",
                                        build.has_fxt, "mpi", report_string(build.mpi), "compiler", __VERSION__));
}

static json_t *gpu_members(const struct rank_description *rank)
{
    if (rank->gpu_index < 0)
        return json_null();
    return json_pack("{si so so sI}", "index", rank->gpu_index, "name", report_string(rank->gpu_name), "bus_id",
                     report_string(rank->gpu_bus_id), "bytes", (json_int_t)rank->device_bytes);
}

static json_t *rank_members(const struct rank_description *rank)
{
    json_t *topology = json_pack("{si si si}", "packages", rank->machine_packages, "numa_nodes",
                                 rank->machine_numa_nodes, "cores", rank->machine_cores);
    json_t *workers = json_pack("{si si}", "cpu", rank->cpu_workers, "hip", rank->hip_workers);
    return json_pack("{so so so sI so si so so so}", "host", report_string(rank->host), "processor",
                     report_string(rank->processor), "topology", topology, "available_bytes",
                     (json_int_t)rank->host_bytes, "cpu_set", report_string(rank->cores), "cores", rank->core_count,
                     "workers", workers, "scheduler", report_string(rank->scheduler), "gpu", gpu_members(rank));
}

int report_ranks(struct context *context, starcell_report *report)
{
    struct rank_description *ranks = calloc((size_t)ranks_count(context_ranks(context)), sizeof *ranks);
    if (!ranks)
        return fail_memory();
    context_describe(context, ranks);
    json_t *list = json_array();
    for (int rank = 0; rank < ranks_count(context_ranks(context)); rank++)
        list = report_append(list, rank_members(&ranks[rank]));
    free(ranks);
    return report_add(report, json_pack("{so}", "ranks", list));
}

enum { VOXELS, HOST_FIELDS, DEVICE_FIELDS, RESIDENT, MEMORY_COLUMNS };

static json_t *memory_members(const double *row)
{
    return json_pack("{sI sI sI sI so so so}", "voxels", (json_int_t)row[VOXELS], "host_bytes",
                     (json_int_t)row[HOST_FIELDS], "device_bytes", (json_int_t)row[DEVICE_FIELDS], "resident_bytes",
                     (json_int_t)row[RESIDENT], "host_bytes_per_voxel", report_real(row[HOST_FIELDS] / row[VOXELS]),
                     "device_bytes_per_voxel", report_real(row[DEVICE_FIELDS] / row[VOXELS]),
                     "resident_bytes_per_voxel", report_real(row[RESIDENT] / row[VOXELS]));
}

int report_memory(struct context *context, starcell_report *report, const struct grid *grid)
{
    double *table = calloc((size_t)ranks_count(context_ranks(context)) * MEMORY_COLUMNS, sizeof *table);
    if (!table)
        return fail_memory();
    struct rusage process = {0};
    getrusage(RUSAGE_SELF, &process);
    double *own = table + ranks_self(context_ranks(context)) * MEMORY_COLUMNS;
    own[VOXELS] = (double)tiling_share(context_ranks(context), grid->n[0]).count * (double)grid_plane_points(grid);
    own[HOST_FIELDS] = context_usage(context).peak_host_bytes;
    own[DEVICE_FIELDS] = context_usage(context).peak_device_bytes;
    own[RESIDENT] = 1024.0 * (double)process.ru_maxrss;
    ranks_add(context_ranks(context), table, ranks_count(context_ranks(context)) * MEMORY_COLUMNS);

    json_t *list = json_array();
    for (int rank = 0; rank < ranks_count(context_ranks(context)); rank++)
        list = report_append(list, memory_members(table + rank * MEMORY_COLUMNS));
    free(table);
    return report_add(report, json_pack("{so}", "memory", list));
}
