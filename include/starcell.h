/* starcell: design of periodic unit cells with a prescribed effective stiffness.
 *
 * Errors.    A function that returns int returns a starcell_status, and starcell_error_message says what went wrong.
 *            The library neither prints nor exits.
 * Ownership. A handle that a function hands out through a pointer is the caller's to destroy; it is NULL after a
 *            failure. Every destroy function accepts NULL. Strings and arrays are not kept beyond the call.
 * Ranks.     Under MPI, all ranks of MPI_COMM_WORLD call a function marked "Collective", in the same order and with the
 *            same settings. They get the same status, except for STARCELL_ERR_RUNTIME and for a NULL handle.
 * Locale.    No text that the library reads or writes depends on the caller's locale, which holds in its handlers.
 * Threads.   Different handles may be used from different threads at once, and each from one thread at a time. Under
 *            MPI, all ranks start their commands and create their settings and problems in the same order. */
#ifndef STARCELL_H
#define STARCELL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a call returns. The first three errors are refusals: no file has been changed. */
enum starcell_status {
    STARCELL_OK = 0,
    STARCELL_ERR_ARGUMENT = 1,       /* a bad argument or setting */
    STARCELL_ERR_FORMAT = 2,         /* an input file is missing, broken or of the wrong kind */
    STARCELL_ERR_RESOURCES = 3,      /* a missing GPU or too little memory, found before any work */
    STARCELL_ERR_IO = 4,             /* an output could not be written */
    STARCELL_ERR_NO_CONVERGENCE = 5, /* a solve did not reach its tolerance */
    STARCELL_ERR_RUNTIME = 6         /* StarPU, HIP, MPI or malloc failed; other ranks may not know */
};

/* ---- The library ---- */

/* As "major.minor.patch". */
const char *starcell_version(void);

/* Why this thread's last failed call failed. Valid until its next call of the library. */
const char *starcell_error_message(void);

/* Gets each remark and warning as one line without a newline. With none set, or NULL, they are dropped. There is
 * one handler for the process, and it is called on the thread whose call caused the notice. */
typedef void starcell_notice_handler(const char *text, void *context);
void starcell_set_notice_handler(starcell_notice_handler *handler, void *context);

/* Joins the caller's MPI if that runs, or else starts MPI if a launcher started this process. The first collective
 * call does this by itself, and a second call does nothing. With STARCELL_MPI=0 in the environment, each process
 * works alone instead. Collective. */
int starcell_initialize(void);
/* Ends MPI if the library started it. Destroy all problems first. Skip it after STARCELL_ERR_RUNTIME. Collective. */
void starcell_finalize(void);

/* 0 and 1 without MPI, and before starcell_initialize. */
int starcell_rank(void);
int starcell_rank_count(void);
/* The rank that a launcher has put into the environment, or 0. It starts no MPI. */
int starcell_launcher_rank(void);

/* Gives every rank the status and message of the lowest rank whose call failed, so that all can leave together after a
 * call that is not collective. Collective. */
int starcell_agree(int status);

/* ---- Settings: the keys of a control file, and the options of a command ---- */

typedef struct starcell_settings starcell_settings;

/* Reads the file `control`, in JSON or TOML. With NULL every key has its default. Collective. */
int starcell_settings_create(starcell_settings **settings, const char *control);
void starcell_settings_destroy(starcell_settings *settings);

/* Overrides a key such as "grid.nb_grid_pts". `value` is JSON, or else taken as a string. The last call wins, also
 * over an automatic choice. Keys that contradict each other are refused when the settings are used. */
int starcell_settings_set(starcell_settings *settings, const char *key, const char *value);

/* Sets an option, named as on the command line without "--". A switch takes the value "". NULL removes the option.
 * Each function below lists its options, and refuses others. "trace" names a folder for FxT traces. */
int starcell_settings_set_option(starcell_settings *settings, const char *name, const char *value);

/* Writes a control file with every default, and its JSON Schema beside it. Collective. */
int starcell_write_defaults(const char *path);
/* Every key with its default and meaning, for people to read. The library owns it. NULL if memory runs out. */
const char *starcell_settings_help(void);

/* ---- Reports: what a call found, under the keys that `starcell --json` prints. Later versions may add keys ---- */

typedef struct starcell_report starcell_report;

void starcell_report_destroy(starcell_report *report);

/* A key is a path such as "transfers.to_host_bytes" or "stiffness.0.1". Text lives as long as the report. */

/* NaN if the key is missing or undefined, or holds no number. A truth value is 0 or 1. */
double starcell_report_number(const starcell_report *report, const char *key);
/* NULL if the key is missing or holds no text. */
const char *starcell_report_text(const starcell_report *report, const char *key);
/* Copies a list or matrix, row by row. `count` may be NULL. With NULL for `values` it only counts. */
int starcell_report_array(const starcell_report *report, const char *key, double *values, size_t capacity,
                          size_t *count);
/* The whole report as one JSON object. NULL if memory runs out. */
const char *starcell_report_json(const starcell_report *report);

/* ---- Commands: from files to files, as the program runs them. All are collective; `report` may be NULL ---- */

/* Called on every rank for the start on each grid and after each step. `step` lives until it returns. A non-zero
 * result on any rank ends the run, with the last accepted design saved and the status "interrupted". */
typedef int starcell_step_handler(const starcell_report *step, void *context);

/* Designs a cell, and writes output.file and output.restart_control. `on_step` may be NULL. A run that did not converge
 * is no error: see "status" in the report. Options: "trace", and "command-line" for the result file to record. */
int starcell_optimize(const starcell_settings *settings, starcell_step_handler *on_step, void *context,
                      starcell_report **report);

/* Designs every combination of the values of the option "vary", which is "KEY=[A,B,...]" and may be set once for each
 * key. Each rank takes whole designs, several at a time. A design that fails is no error unless all do: see "status" in
 * each entry of "designs". `on_step` runs on the calling thread, whenever a design has ended and several times a
 * second; a non-zero result stops the sweep. Options: "into", "jobs" and those of starcell_optimize. */
int starcell_sweep(const starcell_settings *settings, starcell_step_handler *on_step, void *context,
                   starcell_report **report);

/* Designs a continuous family of parts over the range of one target key, and writes output.file. The option "vary" is
 * "KEY=[LOW,HIGH]". A family that covers only a part of the range is no error: see "status" and "range". `on_step` and
 * the other options are as for starcell_optimize. */
int starcell_family(const starcell_settings *settings, starcell_step_handler *on_step, void *context,
                    starcell_report **report);

/* The objective at the initial design. Options: "trace", and the .npy files "gradient", "direction" and
 * "hessian-product". */
int starcell_evaluate(const starcell_settings *settings, starcell_report **report);

/* The effective tensor of a NetCDF result, under its recorded settings, or of a .npy array, a scan, an STL or
 * "lattice:NAME". Options: "trace", "voxel-size", "fields", the switch "mirror", and those that read a scan:
 * "threshold", "label", "array", "crop", "raw" and the switch "invert". "at" chooses the cell of a family.
 * starcell_optimize, starcell_evaluate and starcell_problem_create take the last seven for initial_density.source. With
 * material.phases, the values of an array or a scan are the labels of several materials. */
int starcell_homogenize(const starcell_settings *settings, const char *design, starcell_report **report);

/* An array in the host's memory, described as in NumPy. A 2D array does not use the third entries. */
struct starcell_array {
    const void *values; /* the one whose indices are all 0 */
    const char *type;   /* as in a .npy file: "f8" for double, "f4" for float, "u1" for unsigned char, and so on */
    int dimension;
    size_t points[3];
    ptrdiff_t strides[3]; /* in bytes */
};

/* What starcell_homogenize does for that array in a .npy file. It is read in place, and is whole on each rank. */
int starcell_homogenize_array(const starcell_settings *settings, const struct starcell_array *design,
                              starcell_report **report);

/* Converts a design to the format that the extension of `output` names: .npy, .vti, .stl, .svg, .dxf, .png, .html or
 * .inp. Options: "repeat", "cell-size", "thickness", "grade", the switch "keep-fragments", and those of
 * starcell_homogenize except "trace". */
int starcell_export(const starcell_settings *settings, const char *design, const char *output,
                    starcell_report **report);

/* Measures kernels and solver on a built-in cell. Options: "trace", "parts", "runs", "porous" and
 * "write-cell". */
int starcell_bench(const starcell_settings *settings, starcell_report **report);

/* The build, its codelets, and each rank's cores, workers and GPU. */
int starcell_info(const starcell_settings *settings, starcell_report **report);

/* ---- Problems: objective and derivatives on arrays, for a caller's own optimiser ----
 *
 * An array holds this rank's x-planes of the grid in C order, as starcell_problem_planes gives them. With one rank that
 * is the whole grid. `count` is its length, and must equal starcell_problem_size. */

typedef struct starcell_problem starcell_problem;

/* Each use includes those before it, and takes more memory. */
enum starcell_use { STARCELL_USE_STIFFNESS = 0, STARCELL_USE_GRADIENT = 1, STARCELL_USE_HESSIAN = 2 };

/* The problem starts with the settings' initial design, and keeps a copy of them. Option: "trace". Collective. */
int starcell_problem_create(starcell_problem **problem, const starcell_settings *settings, enum starcell_use use);
/* Collective. */
void starcell_problem_destroy(starcell_problem *problem);

/* The number of axes, and the points along x, y and z of the whole grid; 1 along z in 2D. */
int starcell_problem_grid(const starcell_problem *problem, int *dimension, int points[3]);
/* This rank holds the x-planes [first, first + count). A rank that the grid cannot feed holds none. */
int starcell_problem_planes(const starcell_problem *problem, int *first, int *count);
/* The number of values in those planes. 0 for NULL. */
size_t starcell_problem_size(const starcell_problem *problem);

/* Densities lie in [0, 1]. A refused design leaves the last one in place. Collective. */
int starcell_problem_set_design(starcell_problem *problem, const double *design, size_t count);
/* Collective. */
int starcell_problem_get_design(starcell_problem *problem, double *design, size_t count);

/* Solves to |r| <= tolerance |b|, starting from the last solutions; 0 stands for inner_solver.tolerance. Reports what
 * starcell_evaluate does, or under STARCELL_USE_STIFFNESS what starcell_homogenize does, less "input". If that setting
 * is null, such a problem solves from zero until its moduli are right, as starcell_homogenize does. Collective. */
int starcell_problem_evaluate(starcell_problem *problem, double tolerance, starcell_report **report);

/* The type of an array on the GPU. */
enum starcell_real { STARCELL_FLOAT64 = 0, STARCELL_FLOAT32 = 1 };

/* The same for densities in the memory of the problem's GPU, from hipMalloc or cudaMalloc. They are read in place, once
 * the work queued on that GPU has ended, and do not replace the problem's design. Needs STARCELL_USE_STIFFNESS. Returns
 * STARCELL_ERR_RESOURCES if the problem has no GPU. Collective. */
int starcell_problem_homogenize_device(starcell_problem *problem, const void *design, enum starcell_real type,
                                       size_t count, double tolerance, starcell_report **report);

/* Derivatives of the objective at the design, which must have been evaluated since it was set. Collective. */
int starcell_problem_gradient(starcell_problem *problem, double *gradient, size_t count);
int starcell_problem_hessian_product(starcell_problem *problem, double tolerance, const double *direction,
                                     double *product, size_t count);

#ifdef __cplusplus
}
#endif

#endif
