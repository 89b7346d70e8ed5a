/* Where each rank runs, for `starcell info` and benchmark reports. */
#ifndef STARCELL_RUNTIME_MACHINE_DESCRIBE_H
#define STARCELL_RUNTIME_MACHINE_DESCRIBE_H

struct rank_description {
    char host[64], processor[96];
    char cores[128]; /* this rank's processors as the system numbers them, such as 0-7,16-23 */
    int core_count;
    int machine_packages, machine_numa_nodes, machine_cores;
    int cpu_workers, hip_workers;
    char scheduler[32];
    int gpu_index; /* -1 without one */
    char gpu_name[256], gpu_bus_id[32];
    double host_bytes, device_bytes; /* available on the machine, and the GPU's total */
};

struct runtime_build {
    const char *hip; /* "amd", "nvidia", or NULL */
    int starpu_version[3];
    int has_fxt;
    char mpi[64];
};

/* Needs no running runtime. */
struct runtime_build runtime_build(void);

#endif
