/* Keeps the result file and the restart control of an optimisation up to date. Rank 0 writes them. All calls but
 * recorder_close are collective. */
#ifndef STARCELL_COMMANDS_RECORDER_H
#define STARCELL_COMMANDS_RECORDER_H

#include "commands/job.h"
#include "design/family.h"

struct recorder {
    struct job *job;
    struct result *file; /* NULL on other ranks than 0 */
    int frames, accepted_steps;
    int stages_left;           /* after that of the last step */
    bool frame_is_current;     /* the last frame holds the last accepted design */
    int saved_steps;           /* the accepted steps that led to the last frame */
    double next_checkpoint;    /* on clock_seconds */
    int hessian_cg_iterations; /* since the last accepted step */
};

/* Claims output.file, and changes no file yet. Close the recorder also after a failure. */
int recorder_open(struct recorder *recorder, struct job *job);
void recorder_close(struct recorder *recorder);

int recorder_add_step(struct recorder *recorder, const struct optimize_step *step);
/* Makes the design of the step that was added last a frame, unless it is one or is the start. */
int recorder_save(struct recorder *recorder, const struct optimize_step *step);
/* Makes the job's design and level set the last frame. */
int recorder_finish(struct recorder *recorder, const struct design_result *result);

bool recorder_checkpoint_is_due(const struct recorder *recorder);
/* Replaces the file by one with these members as its frames. Of the result, only the ending and the steps count. */
int recorder_save_family(struct recorder *recorder, const char *key, const struct members *members,
                         const struct design_result *result);

#endif
