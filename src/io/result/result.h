/* Writes the NetCDF result of an optimisation in muTopOpt's layout. One rank makes these calls:
 *
 *     result_create
 *     result_add_step                                     for each accepted step
 *     result_write_planes ..., result_end_frame           for each frame; the final design is the last one
 *     result_write_level_set ...                          between those two, for a frame that is a part
 *     result_finish, result_destroy
 *
 * With output.dump_every = 0 the file keeps one frame, and every change replaces the file in one step. Otherwise
 * frames are appended, and the header counts each once it is whole.
 *
 * A family is written whole each time: result_begin_family, a frame for each member, and result_finish.
 */
#ifndef STARCELL_IO_RESULT_RESULT_H
#define STARCELL_IO_RESULT_RESULT_H

#include "base/family.h"
#include "physics/constants.h"
#include "settings/settings.h"

struct result;

/* Its texts must outlive the result. */
struct result_origin {
    const char *version;      /* of starcell */
    const char *command_line; /* quoted for a shell, or NULL */
    bool on_gpu, gpu_aware_mpi;
};

/* Claims output.file: fails if it cannot be written or another live run holds it. An earlier file stays as it is until
 * the first frame is whole. The settings are recorded with the plan's grid. */
int result_create(struct result **result, const struct settings *settings, const struct plan *plan,
                  const struct result_origin *origin);
/* Releases the file, which keeps its whole frames. NULL is allowed. */
void result_destroy(struct result *result);

struct result_step {
    double objective, volume_fraction;
    double max_gradient; /* the quantity compared with the gradient tolerance */
    struct isotropic_moduli moduli;
    int cg_iterations;         /* of the accepted evaluation */
    int hessian_cg_iterations; /* since the previous accepted step */
};
/* Appends to the histories, which reach the file with the next frame. */
int result_add_step(struct result *result, const struct result_step *step);

/* Begins a new file, which result_finish puts in the place of the last. The family must last until then. */
int result_begin_family(struct result *result, const struct family *family);

/* Planes [first, first + count) of the next frame, in order. */
int result_write_planes(struct result *result, const double *values, int first, int count);
/* The same for its level set, which only the result of a printable run can hold. A frame without one stores NaN. */
int result_write_level_set(struct result *result, const double *values, int first, int count);

struct result_frame {
    int iteration;                           /* accepted steps so far; 0 for the initial design */
    const struct voigt_matrix *stiffness;    /* gives the stresses; NULL where it is unknown, and NaN is stored */
    struct isotropic_moduli moduli;          /* used only with a stiffness */
    const struct voigt_matrix *conductivity; /* NULL where it is unknown; stored if the settings ask for one */
    int stages_left;                         /* after the one that made it */
    bool is_last; /* result_finish is the next call, and may be the one that saves the frame */
};
/* After the last plane. From then on output.file holds this frame. */
int result_end_frame(struct result *result, const struct result_frame *frame);
/* Replaces the stresses and moduli of the last frame, once its design has been solved more tightly. */
int result_amend_frame(struct result *result, const struct result_frame *frame);

struct result_outcome {
    bool converged;
    const char *message; /* such as "NO CONVERGENCE: MAXITERATIONS REACHED" */
    int optimizer_steps; /* accepted and rejected */
    double objective, max_gradient;
    double widths[2]; /* of a part: its thinnest wall and narrowest gap outside the masks, in its largest spacing */
};
/* After the last frame. */
int result_finish(struct result *result, const struct result_outcome *outcome);

#endif
