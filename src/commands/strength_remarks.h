/* The strength of a cell in words. The printed summaries and the HTML report both show these. */
#ifndef STARCELL_COMMANDS_STRENGTH_REMARKS_H
#define STARCELL_COMMANDS_STRENGTH_REMARKS_H

#include <jansson.h>

/* A new list of short paragraphs on a report's member `strength`, or NULL if memory runs out. They count loads from 1.
 */
json_t *strength_remarks(const json_t *strength);

#endif
