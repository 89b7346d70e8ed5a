/* Markers for formulas that the CPU and HIP back ends share. */
#ifndef STARCELL_BASE_INLINE_H
#define STARCELL_BASE_INLINE_H

#if defined(__CUDACC__) || defined(__HIP__)
#include <hip/hip_runtime.h>
#define STARCELL_INLINE static __host__ __device__ __forceinline__
/* A function of the types `real` and `scalar`: deduced in C++, and in C defined by the file that includes it. */
#define FORMULA                                                                                                        \
    template <typename real, typename scalar = real>                                                                   \
    STARCELL_INLINE
#else
#define STARCELL_INLINE static inline __attribute__((always_inline))
#define FORMULA STARCELL_INLINE
#endif

/* Before the declaration of a HIP implementation, which C code refers to. */
#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE extern
#endif

/* Before a loop of constant length whose index must become a constant. */
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__HIP__)
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif

/* The index in [0, n) that `index` stands for on a periodic axis. */
STARCELL_INLINE int wrap_index(int index, int n)
{
    while (index < 0)
        index += n;
    while (index >= n)
        index -= n;
    return index;
}

#endif
