/* The files of /proc and /sys, whose lines begin with keys. */
#ifndef STARCELL_RUNTIME_MACHINE_SYSTEM_FILES_H
#define STARCELL_RUNTIME_MACHINE_SYSTEM_FILES_H

#include <stdio.h>

/* For reading; NULL on failure. */
FILE *system_file_open(const char *folder, const char *name);

struct system_line {
    char text[256];
};

/* The rest of the first line that begins with `key`; empty if there is none. */
struct system_line system_line_after(const char *folder, const char *name, const char *key);

#endif
