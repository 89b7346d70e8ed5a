/* Copies the files of StarPU's performance models, and leaves out those that are unfinished. */
#ifndef STARCELL_RUNTIME_MACHINE_MODEL_FILES_H
#define STARCELL_RUNTIME_MACHINE_MODEL_FILES_H

#include <stdbool.h>

/* Each of this host's files that differs appears in `to` in one step. Returns the errno of a failure, or 0. */
int model_files_copy(const char *from, const char *to, bool with_codelets);

enum bus_model { BUS_MODEL_ABSENT, BUS_MODEL_UNFINISHED, BUS_MODEL_WHOLE };
enum bus_model model_files_find_bus(const char *folder);

#endif
