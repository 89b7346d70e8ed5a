core_sources += codelets/solid/morphology.c codelets/solid/morphology.h codelets/solid/nudge.c codelets/solid/nudge.h
core_sources += codelets/solid/projection.c codelets/solid/projection.h codelets/solid/projection_formulas.h
core_sources += codelets/solid/thinness.c codelets/solid/thinness.h
hip_sources += codelets/solid/projection.hip
