/* Reports on the build, the machine and its speed. */
#include "print.h"
#include "values.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

static void print_host(const starcell_report *report, int rank)
{
    printf("host       %s: %s; packages %g, NUMA nodes %g, cores %g; %s available\n",
           text(report, "ranks.%d.host", rank), text(report, "ranks.%d.processor", rank),
           number(report, "ranks.%d.topology.packages", rank), number(report, "ranks.%d.topology.numa_nodes", rank),
           number(report, "ranks.%d.topology.cores", rank),
           label_bytes(number(report, "ranks.%d.available_bytes", rank)).text);
}

static void print_ranks(const starcell_report *report)
{
    for (int rank = 0; has(report, "ranks.%d.host", rank); rank++) {
        if (rank == 0 || strcmp(text(report, "ranks.%d.host", rank), text(report, "ranks.%d.host", rank - 1)) != 0)
            print_host(report, rank);
        printf("  rank %-4dprocessors %s; workers: %g CPU, %g HIP; scheduler %s; ", rank,
               text(report, "ranks.%d.cpu_set", rank), number(report, "ranks.%d.workers.cpu", rank),
               number(report, "ranks.%d.workers.hip", rank), text(report, "ranks.%d.scheduler", rank));
        if (has(report, "ranks.%d.gpu.index", rank))
            printf("GPU %g: %s, %s, at %s\n", number(report, "ranks.%d.gpu.index", rank),
                   text(report, "ranks.%d.gpu.name", rank),
                   label_bytes(number(report, "ranks.%d.gpu.bytes", rank)).text,
                   text(report, "ranks.%d.gpu.bus_id", rank));
        else
            printf("no GPU\n");
    }
}

static void print_codelet_names(json_t *codelets, const char *title, size_t implementations)
{
    enum { MARGIN = 10, WIDTH = 100 };
    int column = 0;
    const char *name = NULL;
    json_t *list = NULL;
    json_object_foreach(codelets, name, list)
    {
        if (json_array_size(list) != implementations)
            continue;
        if (column == 0)
            column = printf("%-*s", MARGIN, title);
        else if (column + (int)strlen(name) >= WIDTH)
            column = printf("\n%*s", MARGIN, "") - 1;
        column += printf(" %s", name);
    }
    if (column > 0)
        printf("\n");
}

void print_info(const starcell_report *report)
{
    printf("starcell   %s, compiler %s\n", text(report, "version"), text(report, "build.compiler"));
    printf("HIP        %s\n", has(report, "build.hip") ? text(report, "build.hip") : "not built");
    printf("StarPU     %s, %s FxT traces\n", text(report, "build.starpu"),
           number(report, "build.fxt") != 0 ? "with" : "without");
    printf("MPI        %s\n\n", text(report, "build.mpi"));
    print_ranks(report);
    printf("\ncodelets\n");
    json_t *members = json_loads(starcell_report_json(report), 0, NULL);
    print_codelet_names(json_object_get(members, "codelets"), "  cpu, hip", 2);
    print_codelet_names(json_object_get(members, "codelets"), "  cpu", 1);
    json_decref(members);
}

static double seconds_of(const json_t *time)
{
    return json_number_value(json_object_get(time, "seconds"));
}

static const char *slowest_codelet(json_t *times)
{
    const char *slowest = NULL;
    const char *name = NULL;
    json_t *time = NULL;
    json_object_foreach(times, name,
                        time) if (!slowest || seconds_of(time) > seconds_of(json_object_get(times, slowest))) slowest =
        name;
    return slowest;
}

void print_codelet_times(const starcell_report *report, const char *part)
{
    json_t *members = json_loads(starcell_report_json(report), 0, NULL);
    json_t *times = json_object_get(part ? json_object_get(members, part) : members, "codelet_times");
    if (times)
        printf("\n%s%scodelets of rank 0\n  %-28s %12s %9s %12s\n", part ? part : "", part ? ": " : "", "name", "time",
               "tasks", "per task");
    for (const char *name = slowest_codelet(times); name; name = slowest_codelet(times)) {
        const json_t *time = json_object_get(times, name);
        const double tasks = json_number_value(json_object_get(time, "tasks"));
        printf("  %-28s %12s %9.0f %12s\n", name, label_seconds(seconds_of(time)).text, tasks,
               label_seconds(seconds_of(time) / tasks).text);
        json_object_del(times, name);
    }
    json_decref(members);
}

static void print_kernel(const starcell_report *report, const char *type)
{
    printf("K u, %s %11s %9.3g ns per voxel %9.1f GB/s = %.1f %% of a copy's %.1f GB/s\n", type,
           label_seconds(number(report, "kernel.%s.seconds", type)).text,
           1e9 * number(report, "kernel.%s.seconds_per_voxel", type),
           1e-9 * number(report, "kernel.%s.bytes_per_second", type),
           100 * number(report, "kernel.%s.share_of_copy", type),
           1e-9 * number(report, "kernel.%s.copy_bytes_per_second", type));
}

static const char part_format[] = "%-11s %9s %10s %10s %9s %10s %10s %9s %10s\n";

static void print_part(const starcell_report *report, const char *part)
{
    printf(part_format, part, label_number("%.0e", number(report, "%s.tolerance", part)).text,
           label_seconds(number(report, "%s.seconds", part)).text,
           label_seconds(number(report, "%s.first_seconds", part)).text,
           label_number("%.1f", number(report, "%s.cg_iterations_per_solve", part)).text,
           label_bytes(number(report, "%s.transfers.to_device_bytes", part)).text,
           label_bytes(number(report, "%s.transfers.to_host_bytes", part)).text,
           label_number("%.0f", number(report, "%s.transfers.messages", part)).text,
           label_bytes(number(report, "%s.transfers.message_bytes", part)).text);
}

static void print_memory(const starcell_report *report)
{
    static const char *const kinds[] = {"host", "device", "resident"};
    printf("\n%-23s %23s %23s %23s\n", "peak memory (per voxel)", "fields on the host", "fields on the device",
           "process");
    for (int rank = 0; has(report, "memory.%d.voxels", rank); rank++) {
        printf("  rank %-16d", rank);
        for (int i = 0; i < 3; i++)
            printf(" %12s %10s", label_bytes(number(report, "memory.%d.%s_bytes", rank, kinds[i])).text,
                   label_number("(%.0f B)", number(report, "memory.%d.%s_bytes_per_voxel", rank, kinds[i])).text);
        printf("\n");
    }
}

void print_written_design(const starcell_report *report)
{
    if (has(report, "input.range.0") || has(report, "family.key"))
        print_input(report);
    printf("wrote the design of %s points to %s\n", label_axes(report, "grid").text, text(report, "file"));
    for (int p = 0; has(report, "colours.%d.label", p); p++)
        printf("label %.15g has the colour %s\n", number(report, "colours.%d.label", p),
               text(report, "colours.%d.colour", p));
    if (has(report, "mesh.triangles"))
        printf("%s cells of size %s in all, with %.0f triangles and a volume of %.6g\n",
               label_axes(report, "repeat").text, label_axes(report, "mesh.size").text,
               number(report, "mesh.triangles"), number(report, "mesh.volume"));
    if (has(report, "outline.area"))
        printf("%s cells of %s mm in all, with %.0f %s and an area of %.6g mm^2\n", label_axes(report, "repeat").text,
               label_axes(report, "outline.size").text, number(report, "outline.holes"),
               number(report, "outline.holes") == 1 ? "hole" : "holes", number(report, "outline.area"));
    print_wrapped(text(report, "stress_scale.legend"));
    print_strength(report);
}

void print_bench(const starcell_report *report)
{
    static const char *const parts[] = {"homogenize", "gradient", "hessian"};
    if (has(report, "file")) {
        print_written_design(report);
        return;
    }
    const char *shear = has(report, "C44") ? "C44" : "C33";
    printf("%s\n%s\n", label_cell(report).text, label_compute(report).text);
    print_ranks(report);
    printf("\nC11 = %.8f, C12 = %.8f, %s = %.8f\n", number(report, "C11"), number(report, "C12"), shear,
           number(report, "%s", shear));
    if (has(report, "kernel.float32.seconds")) {
        printf("\n");
        print_kernel(report, "float32");
        print_kernel(report, "float64");
    }
    for (int i = 0, rows = 0; i < 3; i++) {
        if (!has(report, "%s.seconds", parts[i]))
            continue;
        if (rows++ == 0)
            printf(part_format, "\nfrom zero  ", "tolerance", "time", "first call", "CG/solve", "to device", "to host",
                   "messages", "sent");
        print_part(report, parts[i]);
    }
    print_memory(report);
    for (int i = 0; i < 3; i++)
        print_codelet_times(report, parts[i]);
}
