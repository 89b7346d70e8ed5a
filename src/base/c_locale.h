/* The library works in the C locale, whatever the caller's is: numbers have a decimal point, and "I" is the capital of
 * "i". Only the calling thread's locale changes. */
#ifndef STARCELL_BASE_C_LOCALE_H
#define STARCELL_BASE_C_LOCALE_H

#include <stdbool.h>

/* Each holds until the end of its block. A public function that formats or parses begins with the first, and a call of
 * the caller's handler follows the second. */
#define USE_C_LOCALE() USE_LOCALE(true)
#define USE_CALLERS_LOCALE() USE_LOCALE(false)

/* For Jansson's loads and dumps, which cope with any locale. Up to 2.14 they call localeconv, whose result all threads
 * share, and abort if a thread of another locale has changed it. */
#define IN_CALLERS_LOCALE(call)                                                                                        \
    __extension__({                                                                                                    \
        USE_CALLERS_LOCALE();                                                                                          \
        call;                                                                                                          \
    })

#define USE_LOCALE(c) __attribute__((cleanup(c_locale_restore), unused)) const bool was_c_locale = c_locale_use(c)

/* Returns what the last call on this thread asked for. */
bool c_locale_use(bool wanted);
void c_locale_restore(const bool *earlier);

#endif
