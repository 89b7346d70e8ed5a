/* The handle of a caller's settings. */
#include "api/arguments.h"
#include "base/c_locale.h"
#include "base/text.h"
#include "commands/request.h"
#include "runtime/machine/ranks.h"
#include "settings/control.h"

#include <pthread.h>
#include <stdlib.h>

int starcell_settings_create(starcell_settings **settings, const char *control)
{
    USE_C_LOCALE();
    NOT_NULL(settings);
    *settings = NULL;
    TRY(ranks_start());
    starcell_settings *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory();
    const int status = request_open(created, control);
    if (status == STARCELL_OK)
        *settings = created;
    else
        starcell_settings_destroy(created);
    return status;
}

void starcell_settings_destroy(starcell_settings *settings)
{
    if (settings)
        request_close(settings);
    free(settings);
}

int starcell_settings_set(starcell_settings *settings, const char *key, const char *value)
{
    USE_C_LOCALE();
    NOT_NULL(settings);
    NOT_NULL(key);
    NOT_NULL(value);
    return request_assign(settings, key, value);
}

int starcell_settings_set_option(starcell_settings *settings, const char *name, const char *value)
{
    USE_C_LOCALE();
    NOT_NULL(settings);
    NOT_NULL(name);
    return request_set_option(settings, name, value);
}

int starcell_write_defaults(const char *path)
{
    USE_C_LOCALE();
    NOT_NULL(path);
    TRY(ranks_start());
    return ranks_agree(ranks_world(), ranks_self(ranks_world()) == 0 ? control_write_defaults(path) : STARCELL_OK);
}

static char *help;

static void write_help(void)
{
    if (control_help(&help) != STARCELL_OK)
        help = NULL;
}

const char *starcell_settings_help(void)
{
    USE_C_LOCALE();
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_help);
    return help;
}
