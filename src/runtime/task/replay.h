/* Launches the steps of a HIP task. A long sequence that recurs, with the same arguments and addresses, is replayed
 * from a HIP graph: the coarse levels' kernels are shorter than their launches. */
#ifndef STARCELL_RUNTIME_TASK_REPLAY_H
#define STARCELL_RUNTIME_TASK_REPLAY_H

struct step;

/* On a HIP worker, once the steps' addresses are filled in. */
void replay_steps(struct step *steps);

/* Call it, from any thread, when memory that a graph may name is freed: the address can come back with other meaning.
 */
void replay_invalidate(void);
/* Once no task runs. */
void replay_clean_up(void);

#endif
