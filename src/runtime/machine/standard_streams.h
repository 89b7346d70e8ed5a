/* Standard input, output and error, which belong to the calling program. */
#ifndef STARCELL_RUNTIME_MACHINE_STANDARD_STREAMS_H
#define STARCELL_RUNTIME_MACHINE_STANDARD_STREAMS_H

#include <stdio.h>

/* Takes the numbers of those that are closed, or the next file would get one and be filled with the log. Using such a
 * stream fails as before. */
void standard_streams_reserve(void);

/* Drops what `call` prints, on its argument or on stderr. Other threads' text gets through. One call at a time. */
void standard_streams_silence(void (*call)(FILE *output));

#endif
