/* One command or problem, from the caller's request to a design on its grid. The job owns all that its members point
 * to, except the request. Calls are collective unless they say otherwise. */
#ifndef STARCELL_COMMANDS_JOB_H
#define STARCELL_COMMANDS_JOB_H

#include "commands/request.h"
#include "commands/summary.h"
#include "design/plan.h"
#include "geometry/pieces.h"
#include "io/volume/view.h"

struct job {
    struct context *context;
    struct ranks *ranks;
    const starcell_settings *request;
    /* The command settles these two, resolves the plan from them, and changes none of the three afterwards. From then
     * on the settings serve only for the files and messages that name keys. */
    struct settings settings;
    struct grid grid;
    struct plan plan;
    struct design_file *source; /* NULL if the design is generated */
    struct view *view;          /* if there is one, the source is read through it */
    struct design_file *direction_source;
    struct design_file *mask_sources[2]; /* of the solid and the void, until they are loaded */

    bool takes_any_gpu; /* under compute.device=auto, even where the CPU would be faster */
    bool out_of_reach;  /* a bound rules the target out */
    struct meter start;
    struct misfit *misfit;
    struct model *model;
    struct costs costs; /* of the model */
    struct field *design, *direction, *derivative;
    struct field *level_set; /* NULL unless the job has a part with one; `design` then holds its 0/1 voxels */
    struct triangles mesh;   /* an STL's, inverted and mirrored as asked */
    struct field *masks;     /* for constraints_create */
    struct field *local;     /* with --fields, the room for one of them */
    struct field *resampled; /* the design on another grid, on its way in or out */
};

/* Refuses options whose OPTION_BIT is not in `options`. Close the job also after a failure. */
int job_open(struct job *job, const starcell_settings *request, const char *command, unsigned options);
/* `status` is that of the last call: after a failure that other ranks may not know of, nothing waits for them. */
void job_close(struct job *job, int status);

/* Opens a job, fills a report by `body`, and closes the job. */
typedef int job_body(struct job *job, starcell_report *report, void *closure);
struct command {
    const char *name;
    unsigned options;
    job_body *body;
};
int job_run(struct command command, const starcell_settings *request, void *closure, starcell_report *report);

/* Starts the runtime that the plan asks for. */
int job_start_runtime(struct job *job);
/* Refuses a target that makes no sense, and gives the job its misfit. Not collective. */
int job_check_target(struct job *job);
/* Starts the runtime, and creates the plan's model with the fields that its use needs. Their values are undefined. */
int job_start_model(struct job *job, enum problem_use use);
/* The same for a job whose runtime runs, in place of its earlier model and fields. */
int job_create_model(struct job *job, const struct model_options *options);

static inline enum problem_use job_use(const struct job *job)
{
    return job->model->options.problem.use;
}

/* The grid of the source, as the job reads it. Not collective. */
const struct grid *job_stored_grid(const struct job *job);
/* Writes the design from the job's source, or else generates it. */
int job_load_design(struct job *job);
/* Whether the source is a part, and --threshold does not ask for its voxels. Not collective. */
bool job_has_part(const struct job *job);
/* Whether the cell has the size that a scan's own spacing gives it. Not collective. */
bool job_has_stored_spacing(const struct job *job);
/* Gives a job with a part its `level_set`, on its grid and in its units, and leaves any other alone. */
int job_load_level_set(struct job *job);
/* What --invert and --mirror ask of the source. Not collective. */
struct view_request job_view_request(const struct job *job, enum view_values values);

/* In these a failed solve is an error. */
int job_judge_solves(const struct job *job, const char *purpose, double tolerance, const struct solve_report *solves);
int job_evaluate(struct job *job, double tolerance, struct evaluation *evaluation);
/* For a mirrored cell of voxels, moves a model to its octant where that is possible. Not collective. */
struct model_options job_prefer_octant(const struct job *job, struct model_options options);
/* The same two for tensors that are reported. `solid` is the design's pieces, or NULL if they are not known. */
int job_judge_tensors(const struct job *job, const struct solve_report *solves);
int job_homogenize(struct job *job, const struct pieces *solid, struct evaluation *evaluation);
/* The Hessian times the direction, into `derivative`. */
int job_hessian_product(struct job *job, double tolerance, struct solve_report *solves);

/* Adds the set-up, the cell, and the objective if the job has a misfit. Not collective. */
int job_report_design(const struct job *job, const struct evaluation *evaluation, starcell_report *report);
/* Waits for all tasks, and adds the costs since the job's start. */
int job_report_costs(const struct job *job, long cg_iterations, starcell_report *report);

#endif
