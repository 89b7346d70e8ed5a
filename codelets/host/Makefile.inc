core_sources += codelets/host/box.c codelets/host/box.h codelets/host/box_lanes.h
core_sources += codelets/host/density.c codelets/host/density.h codelets/host/filter.c codelets/host/filter.h
core_sources += codelets/host/metric.c codelets/host/metric.h codelets/host/pairs.c codelets/host/pairs.h
core_sources += codelets/host/phase_field.c codelets/host/phase_field.h codelets/host/phase_field_voxel.h
vector_sources += codelets/host/box_cpu.c codelets/host/metric_cpu.c codelets/host/pairs_cpu.c
vector_sources += codelets/host/phase_field_cpu.c
