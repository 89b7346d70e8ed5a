/* The vector type of a CPU kernel: as many values of `scalar` as the instruction set holds. A source file defines
 * KERNEL_SINGLE before its first include to compute in float32; the default is float64. */
#ifndef STARCELL_CODELETS_SIMD_LANES_H
#define STARCELL_CODELETS_SIMD_LANES_H

#include "codelets/simd/isa.h"

#include <stdint.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#ifndef STARCELL_VECTOR_BYTES
#error "list this file in vector_sources"
#endif

#ifdef KERNEL_SINGLE
typedef float scalar;
typedef int32_t lane_number;
#else
typedef double scalar;
typedef int64_t lane_number;
#endif

enum { LANES = STARCELL_VECTOR_BYTES / sizeof(scalar) };

/* Shared formulas compute in `real`, which on the GPU is one number. */
typedef scalar real __attribute__((vector_size(STARCELL_VECTOR_BYTES)));
typedef lane_number lane_numbers __attribute__((vector_size(STARCELL_VECTOR_BYTES)));
typedef float float_lanes __attribute__((vector_size(LANES * sizeof(float))));

STARCELL_INLINE real splat(scalar value)
{
    return value - (real){0};
}

STARCELL_INLINE real choose(lane_numbers condition, real yes, real no)
{
    return (real)((condition & (lane_numbers)yes) | (~condition & (lane_numbers)no));
}

/* All bits set in the first `count` lanes. */
STARCELL_INLINE lane_numbers first_lanes(int count)
{
    lane_numbers number;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        number[lane] = lane;
    return number < count;
}

/* Zero in the lanes from `count` on. */
STARCELL_INLINE real keep_first(real values, int count)
{
    return count >= LANES ? values : (real)((lane_numbers)values & first_lanes(count));
}

STARCELL_INLINE real load(const scalar *from)
{
    real values;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): it cannot tell which operands a mode is given */
    memcpy(&values, from, sizeof values);
    return values;
}

STARCELL_INLINE void store(scalar *to, real values)
{
    memcpy(to, &values, sizeof values);
}

/* Reads at most `count` values, for the end of a row; the other lanes are zero. */
STARCELL_INLINE real load_some(const scalar *from, int count)
{
    if (count >= LANES)
        return load(from);
#if defined(__AVX512F__)
    return (real)_mm512_maskz_loadu_ps((__mmask16)((1U << (count * sizeof(scalar) / 4)) - 1), from);
#elif defined(__AVX2__)
    return (real)_mm256_maskload_ps((const float *)from, (__m256i)first_lanes(count));
#else
    real values = {0};
    for (int lane = 0; lane < count; lane++)
        values[lane] = from[lane]; /* NOLINT(clang-analyzer-core.NullDereference): as in load */
    return values;
#endif
}

STARCELL_INLINE void store_some(scalar *to, real values, int count)
{
    if (count >= LANES) {
        store(to, values);
        return;
    }
#if defined(__AVX512F__)
    _mm512_mask_storeu_ps(to, (__mmask16)((1U << (count * sizeof(scalar) / 4)) - 1), (__m512)values);
#elif defined(__AVX2__)
    _mm256_maskstore_ps((float *)to, (__m256i)first_lanes(count), (__m256)values);
#else
    for (int lane = 0; lane < count; lane++)
        to[lane] = values[lane];
#endif
}

/* The same two for float32 storage, whatever `scalar` is. */
STARCELL_INLINE real load_floats(const float *from, int count)
{
#ifdef KERNEL_SINGLE
    return load_some(from, count);
#else
    float_lanes values = {0};
    if (count >= LANES)
        memcpy(&values, from, sizeof values);
    else
        for (int lane = 0; lane < count; lane++)
            values[lane] = from[lane];
    return __builtin_convertvector(values, real);
#endif
}

STARCELL_INLINE void store_floats(float *to, real values, int count)
{
#ifdef KERNEL_SINGLE
    store_some(to, values, count);
#else
    const float_lanes rounded = __builtin_convertvector(values, float_lanes);
    if (count >= LANES)
        memcpy(to, &rounded, sizeof rounded);
    else
        for (int lane = 0; lane < count; lane++)
            to[lane] = rounded[lane];
#endif
}

/* The values one place further back: the last of `before`, then all of `values` but its last. */
STARCELL_INLINE real shift_in(real before, real values)
{
#if defined(__AVX512F__)
    return (real)_mm512_alignr_epi32((__m512i)values, (__m512i)before, 16 - sizeof(scalar) / 4);
#elif defined(__AVX2__)
    const __m256i middle = _mm256_permute2x128_si256((__m256i)before, (__m256i)values, 0x21);
    return (real)_mm256_alignr_epi8((__m256i)values, middle, 16 - sizeof(scalar));
#elif defined(KERNEL_SINGLE)
    return (real){before[3], values[0], values[1], values[2]};
#else
    return (real){before[1], values[0]};
#endif
}

/* In float64 and in a fixed order. */
STARCELL_INLINE double sum_lanes(real values)
{
    double sums[LANES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        sums[lane] = values[lane];
    UNROLL
    for (int half = LANES / 2; half > 0; half /= 2) {
        UNROLL
        for (int lane = 0; lane < half; lane++)
            sums[lane] += sums[lane + half];
    }
    return sums[0];
}

#endif
