#include "codelets/simd/isa.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>
#ifdef __SSE2__
#include <pmmintrin.h>
#endif

static enum isa supported = ISA_BASELINE, limit = ISA_AVX512;

const char *isa_name(enum isa isa)
{
    static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

static void detect(void)
{
#ifdef STARCELL_HAVE_X86_VECTORS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        supported = ISA_AVX2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw"))
        supported = ISA_AVX512;
#endif
    const char *wanted = getenv("STARCELL_ISA");
    for (int isa = ISA_BASELINE; wanted && isa < ISA_COUNT; isa++)
        if (isa < (int)supported && strcasecmp(wanted, isa_name((enum isa)isa)) == 0)
            supported = (enum isa)isa;
}

enum isa isa_chosen(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, detect);
    return supported < limit ? supported : limit;
}

void isa_limit(enum isa widest)
{
    limit = widest;
}

void isa_call(kernel_function *const builds[ISA_COUNT], const struct kernel_call *call)
{
#ifdef __SSE2__
    const unsigned control = _mm_getcsr();
    _mm_setcsr(control | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    builds[isa_chosen()](call);
    _mm_setcsr(control);
#else
    builds[isa_chosen()](call);
#endif
}
