#include "base/c_locale.h"

#include <locale.h>
#include <pthread.h>

static locale_t c_locale;
static _Thread_local locale_t callers; /* NULL while that is in use */

static void create(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", NULL); /* a built-in object, which needs no memory */
}

bool c_locale_use(bool wanted)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create);
    const bool used = callers != NULL;
    if (wanted && !used) {
        callers = uselocale(c_locale);
    } else if (used && !wanted) {
        uselocale(callers);
        callers = NULL;
    }
    return used;
}

void c_locale_restore(const bool *earlier)
{
    (void)c_locale_use(*earlier);
}
