/* StarPU's performance models: its measurements of the bus and of the codelets. It rewrites their files in place, and
 * aborts on one that is unfinished or cannot be locked. So each start works on copies in a folder of its own, and what
 * it has changed goes back into the shared folder by renaming. One thread at a time may call these. */
#ifndef STARCELL_RUNTIME_MACHINE_MODEL_FOLDER_H
#define STARCELL_RUNTIME_MACHINE_MODEL_FOLDER_H

#include <stdbool.h>

/* Sets the folder to hand to StarPU, which lasts until model_folder_close. */
int model_folder_open(const char **folder, bool with_codelets);
/* Before StarPU stops: frees the space that was set aside for the codelets' files, in case the disk has filled. */
void model_folder_make_room(void);
/* Keeps the new measurements, and removes the copies. Does nothing unless they are open. */
void model_folder_close(void);

#endif
