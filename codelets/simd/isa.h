/* Run-time choice among the builds of a CPU kernel. Each file in `vector_sources` is compiled once per instruction
 * set and names its entry points with ISA_NAME. */
#ifndef STARCELL_CODELETS_SIMD_ISA_H
#define STARCELL_CODELETS_SIMD_ISA_H

#include "runtime/task/kernel.h"

enum isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT };

/* The widest that this processor has, unless the variable STARCELL_ISA or isa_limit asks for less. */
enum isa isa_chosen(void);
const char *isa_name(enum isa isa);
/* Call it while no task runs. */
void isa_limit(enum isa widest);

/* Calls the chosen build with denormal numbers flushed to zero: nearly empty voxels make them, and they are slow. */
void isa_call(kernel_function *const builds[ISA_COUNT], const struct kernel_call *call);

#define ISA_PASTE_(name, isa) name##_##isa
#define ISA_PASTE(name, isa) ISA_PASTE_(name, isa)
#define ISA_NAME(name) ISA_PASTE(name, STARCELL_ISA)

/* Defines `static void name(const struct kernel_call *)`, which calls the right ISA_NAME(name). */
#ifdef STARCELL_HAVE_X86_VECTORS
#define ISA_BUILDS(name) name##_baseline, name##_avx2, name##_avx512
#else
#define ISA_BUILDS(name) name##_baseline
#endif
#define ISA_DISPATCH(name)                                                                                             \
    kernel_function ISA_BUILDS(name);                                                                                  \
    static void name(const struct kernel_call *call)                                                                   \
    {                                                                                                                  \
        static kernel_function *const builds[ISA_COUNT] = {ISA_BUILDS(name)};                                          \
        isa_call(builds, call);                                                                                        \
    }

/* Defines name_cpu, which calls the build name_single or name_double, by the precision of one operand. */
#define ISA_DISPATCH_BY_PRECISION(name, operand)                                                                       \
    ISA_DISPATCH(name##_single)                                                                                        \
    ISA_DISPATCH(name##_double)                                                                                        \
    static void name##_cpu(const struct kernel_call *call)                                                             \
    {                                                                                                                  \
        (call->operands[operand].shape.precision == PRECISION_SINGLE ? name##_single : name##_double)(call);           \
    }

#endif
