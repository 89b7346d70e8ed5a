/* The values of --vary, as a JSON object that has a list for each key, in the order in which they were given. */
#ifndef STARCELL_SETTINGS_VARIATIONS_H
#define STARCELL_SETTINGS_VARIATIONS_H

#include <jansson.h>

enum { MAX_COMBINATIONS = 10000 };

/* Adds "KEY=[A,B,...]". `*variations` may be NULL. A call that fails changes nothing. */
int variations_add(json_t **variations, const char *text);

/* Refuses more than MAX_COMBINATIONS. */
int variations_count(json_t *variations, int *count);
/* The value of each key in that combination, or NULL without memory. The last key changes fastest. */
json_t *variations_pick(json_t *variations, int combination);

#endif
