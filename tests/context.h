/* The context of a test program. */
#ifndef STARCELL_TESTS_CONTEXT_H
#define STARCELL_TESTS_CONTEXT_H

#include "runtime/context.h"
#include "tests/harness.h"

#include <stdlib.h>

static struct context *running_context;

static inline struct context *test_context(void)
{
    return running_context;
}

static inline int start_test_context(struct context_request request)
{
    const int status = context_create(&running_context);
    return status != 0 ? status : context_start(running_context, &request);
}

static inline void stop_test_context(void)
{
    context_destroy(running_context);
    running_context = NULL;
}

#endif
