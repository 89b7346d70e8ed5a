/* What a parallel launcher tells a process through its environment. */
#ifndef STARCELL_RUNTIME_MACHINE_LAUNCHER_H
#define STARCELL_RUNTIME_MACHINE_LAUNCHER_H

struct launch {
    enum {
        LAUNCH_ALONE,   /* no launcher, or one that started one copy; the caller may have started MPI */
        LAUNCH_APART,   /* STARCELL_MPI=0: not even the caller's MPI is joined */
        LAUNCH_MPI,     /* MPI is to be started */
        LAUNCH_STRANDED /* several copies by srun, with no sign of an interface for MPI */
    } kind;
    int least_copies;     /* the launcher has started this many or more */
    int rank;             /* as the launcher numbers this process */
    const char *variable; /* the one that shows the copies */
};

/* Refuses an unknown value of STARCELL_MPI. */
int launcher_detect(struct launch *launch);
/* 0 for a process that runs alone. */
int launcher_rank(void);

#endif
