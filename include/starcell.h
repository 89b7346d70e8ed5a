/* starcell: design of periodic unit cells with a prescribed effective stiffness. */
#ifndef STARCELL_H
#define STARCELL_H

#ifdef __cplusplus
extern "C" {
#endif

/* What a call returns. */
enum starcell_status {
    STARCELL_OK = 0,
    STARCELL_ERR_ARGUMENT = 1,       /* a bad argument or setting */
    STARCELL_ERR_FORMAT = 2,         /* an input file is missing, broken or of the wrong kind */
    STARCELL_ERR_RESOURCES = 3,      /* a missing GPU or too little memory, found before any work */
    STARCELL_ERR_IO = 4,             /* an output could not be written */
    STARCELL_ERR_NO_CONVERGENCE = 5, /* a solve did not reach its tolerance */
    STARCELL_ERR_RUNTIME = 6         /* StarPU, HIP, MPI or malloc failed; other ranks may not know */
};

#ifdef __cplusplus
}
#endif

#endif
