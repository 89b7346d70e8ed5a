/* SIGTERM, SIGINT and SIGUSR1 as a request to stop after the current step. */
#ifndef STARCELL_PROGRAM_SIGNALS_H
#define STARCELL_PROGRAM_SIGNALS_H

#include <stdbool.h>

/* A second SIGINT, more than a second after the first request, still ends the process at once. */
void signals_catch(void);
void signals_release(void);
bool signals_ask_to_stop(void);

#endif
