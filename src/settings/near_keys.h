/* Guesses which keys an unknown one stands for. */
#ifndef STARCELL_SETTINGS_NEAR_KEYS_H
#define STARCELL_SETTINGS_NEAR_KEYS_H

#include "base/text.h"

/* Adds the keys or sections of which `typed` is a misspelling, an abbreviation or a known synonym, as in "a or b".
 * Adds nothing if none is that close. */
void add_near_keys(struct text *text, const char *typed);

#endif
