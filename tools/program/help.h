/* The text of --help. The manual page and the shell's completion are made from it. */
#ifndef STARCELL_PROGRAM_HELP_H
#define STARCELL_PROGRAM_HELP_H

#include "arguments.h"

/* On one command, or with COMMAND_HELP on all commands and keys. The caller frees it; NULL if memory runs out. */
char *help_text(enum command topic);

#endif
