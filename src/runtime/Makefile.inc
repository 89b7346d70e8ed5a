core_sources += \
    src/runtime/context.c \
    src/runtime/context.h \
    src/runtime/field/access.c \
    src/runtime/field/borrowed.c \
    src/runtime/field/borrowed.h \
    src/runtime/field/budget.c \
    src/runtime/field/budget.h \
    src/runtime/field/context_state.c \
    src/runtime/field/context_state.h \
    src/runtime/field/field.c \
    src/runtime/field/field.h \
    src/runtime/field/handle.c \
    src/runtime/field/handle.h \
    src/runtime/field/memory.c \
    src/runtime/field/memory.h \
    src/runtime/field/parking.c \
    src/runtime/field/parking.h \
    src/runtime/field/planes.h \
    src/runtime/field/slab.c \
    src/runtime/field/slab.h \
    src/runtime/field/tiling.c \
    src/runtime/field/tiling.h \
    src/runtime/field/transposed.c \
    src/runtime/field/transposed.h \
    src/runtime/machine/callers_starpu.c \
    src/runtime/machine/callers_starpu.h \
    src/runtime/machine/communicator.h \
    src/runtime/machine/describe.c \
    src/runtime/machine/describe.h \
    src/runtime/machine/folders.c \
    src/runtime/machine/folders.h \
    src/runtime/machine/forked.c \
    src/runtime/machine/forked.h \
    src/runtime/machine/gpu.h \
    src/runtime/machine/gpu_choice.c \
    src/runtime/machine/gpu_choice.h \
    src/runtime/machine/gpu_queue.h \
    src/runtime/machine/late_notice.c \
    src/runtime/machine/late_notice.h \
    src/runtime/machine/launcher.c \
    src/runtime/machine/launcher.h \
    src/runtime/machine/model_files.c \
    src/runtime/machine/model_files.h \
    src/runtime/machine/model_folder.c \
    src/runtime/machine/model_folder.h \
    src/runtime/machine/placement.c \
    src/runtime/machine/placement.h \
    src/runtime/machine/ranks.c \
    src/runtime/machine/ranks.h \
    src/runtime/machine/request.h \
    src/runtime/machine/sharing.c \
    src/runtime/machine/sharing.h \
    src/runtime/machine/slurm_task.c \
    src/runtime/machine/slurm_task.h \
    src/runtime/machine/standard_streams.c \
    src/runtime/machine/standard_streams.h \
    src/runtime/machine/startup.c \
    src/runtime/machine/startup.h \
    src/runtime/machine/system_files.c \
    src/runtime/machine/system_files.h \
    src/runtime/machine/system_limits.c \
    src/runtime/machine/system_limits.h \
    src/runtime/machine/trace.c \
    src/runtime/machine/trace.h \
    src/runtime/task/builder.c \
    src/runtime/task/builder.h \
    src/runtime/task/codelet.c \
    src/runtime/task/codelet.h \
    src/runtime/task/copy.c \
    src/runtime/task/copy.h \
    src/runtime/task/copy_cpu.c \
    src/runtime/task/copy_kernels.h \
    src/runtime/task/halo.c \
    src/runtime/task/halo.h \
    src/runtime/task/kernel.h \
    src/runtime/task/launch.h \
    src/runtime/task/points.h \
    src/runtime/task/points_launch.h \
    src/runtime/task/range.c \
    src/runtime/task/range.h \
    src/runtime/task/range_kernels.h \
    src/runtime/task/reduction.c \
    src/runtime/task/reduction.h \
    src/runtime/task/reduction_kernels.h \
    src/runtime/task/replay.c \
    src/runtime/task/replay.h \
    src/runtime/task/shared_starpu.c \
    src/runtime/task/shared_starpu.h \
    src/runtime/task/step.h \
    src/runtime/task/task.c \
    src/runtime/task/task.h \
    src/runtime/task/values_launch.h \
    src/runtime/task/worker.c \
    src/runtime/task/worker.h

hip_sources += \
    src/runtime/machine/gpu_queue.hip \
    src/runtime/task/copy.hip \
    src/runtime/task/range.hip \
    src/runtime/task/reduction.hip

if HAVE_HIP
core_sources += src/runtime/machine/gpu_hip.c
else
core_sources += src/runtime/machine/gpu_none.c
endif
