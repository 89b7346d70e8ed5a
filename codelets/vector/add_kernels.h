#ifndef STARCELL_CODELETS_VECTOR_ADD_KERNELS_H
#define STARCELL_CODELETS_VECTOR_ADD_KERNELS_H

#include "runtime/task/copy_kernels.h"

enum { ADD_SUM = COPY_TO, ADD_RIGHT = COPY_FROM, ADD_LEFT };

C_LINKAGE kernel_function add_hip;

#endif
