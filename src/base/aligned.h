/* Host memory for large arrays. */
#ifndef STARCELL_BASE_ALIGNED_H
#define STARCELL_BASE_ALIGNED_H

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* On huge pages if it fills one, and else on a cache line. For free(); NULL on failure. */
static inline void *allocate_aligned(size_t bytes)
{
    void *memory = NULL;
    if (posix_memalign(&memory, bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, bytes) != 0)
        return NULL;
    if (bytes >= HUGE_PAGE)
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

#endif
