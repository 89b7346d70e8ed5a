core_sources += \
    src/runtime/access.c \
    src/runtime/batch.c \
    src/runtime/batch.h \
    src/runtime/borrowed.c \
    src/runtime/borrowed.h \
    src/runtime/borrowed_kernels.h \
    src/runtime/callers_starpu.c \
    src/runtime/callers_starpu.h \
    src/runtime/codelet.c \
    src/runtime/codelet.h \
    src/runtime/communicator.h \
    src/runtime/copy.c \
    src/runtime/copy.h \
    src/runtime/copy_kernels.h \
    src/runtime/describe.c \
    src/runtime/describe.h \
    src/runtime/field.c \
    src/runtime/field.h \
    src/runtime/gpu.h \
    src/runtime/halo.c \
    src/runtime/halo.h \
    src/runtime/kernel.h \
    src/runtime/label.c \
    src/runtime/launch.h \
    src/runtime/launcher.c \
    src/runtime/launcher.h \
    src/runtime/memory.c \
    src/runtime/placement.c \
    src/runtime/placement.h \
    src/runtime/ranks.c \
    src/runtime/ranks.h \
    src/runtime/reduction.c \
    src/runtime/reduction.h \
    src/runtime/reduction_kernels.h \
    src/runtime/replay.c \
    src/runtime/replay.h \
    src/runtime/runtime.c \
    src/runtime/runtime.h \
    src/runtime/sharing.c \
    src/runtime/sharing.h \
    src/runtime/slab.c \
    src/runtime/slab.h \
    src/runtime/folders.c \
    src/runtime/folders.h \
    src/runtime/startup.c \
    src/runtime/startup.h \
    src/runtime/system_limits.c \
    src/runtime/system_limits.h \
    src/runtime/task.c \
    src/runtime/task.h \
    src/runtime/tiling.c \
    src/runtime/tiling.h \
    src/runtime/worker.c \
    src/runtime/worker.h

if HAVE_HIP
core_sources += src/runtime/gpu_hip.c
else
core_sources += src/runtime/gpu_none.c
endif

hip_sources += \
    src/runtime/borrowed.hip \
    src/runtime/copy.hip \
    src/runtime/graph.hip \
    src/runtime/reduction.hip

runtime_tests = \
    tests/runtime/test_fields \
    tests/runtime/test_placement

check_PROGRAMS += $(runtime_tests) tests/runtime/failing_rank
TESTS += $(runtime_tests)
TESTS += tests/runtime/test_ranks.sh
EXTRA_DIST += tests/runtime/test_ranks.sh
