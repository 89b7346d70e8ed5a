/* Random numbers that depend on their position alone, and so on no order of work. */
#ifndef STARCELL_BASE_RANDOM_H
#define STARCELL_BASE_RANDOM_H

#include "base/inline.h"

#include <stdint.h>

/* Output number `position` of the SplitMix64 generator (Steele, Lea and Flood, 2014). */
STARCELL_INLINE uint64_t split_mix(uint64_t state, uint64_t position)
{
    uint64_t bits = state + (position + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* In [0, 1). */
STARCELL_INLINE double uniform_at(uint64_t state, uint64_t position)
{
    return (double)(split_mix(state, position) >> 11) * 0x1p-53;
}

#endif
