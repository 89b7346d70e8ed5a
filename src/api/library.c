/* The calls that concern the library as a whole. */
#include "base/c_locale.h"
#include "base/error.h"
#include "runtime/machine/launcher.h"
#include "runtime/machine/ranks.h"

const char *starcell_version(void)
{
    return PACKAGE_VERSION;
}

const char *starcell_error_message(void)
{
    return error_message();
}

void starcell_set_notice_handler(starcell_notice_handler *handler, void *context)
{
    notice_set_handler(handler, context);
}

int starcell_initialize(void)
{
    USE_C_LOCALE();
    return ranks_start();
}

void starcell_finalize(void)
{
    USE_C_LOCALE();
    ranks_stop();
}

int starcell_rank(void)
{
    return ranks_self(ranks_world());
}

int starcell_rank_count(void)
{
    return ranks_count(ranks_world());
}

int starcell_launcher_rank(void)
{
    return launcher_rank();
}

int starcell_agree(int status)
{
    USE_C_LOCALE();
    return ranks_agree(ranks_world(), status);
}
