#ifndef STARCELL_API_ARGUMENTS_H
#define STARCELL_API_ARGUMENTS_H

#include "base/error.h"

#define NOT_NULL(argument)                                                                                             \
    do {                                                                                                               \
        if (!(argument))                                                                                               \
            return fail(STARCELL_ERR_ARGUMENT, "%s: %s is NULL", __func__, #argument);                                 \
    } while (0)

#endif
