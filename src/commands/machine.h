/* The build, and what each rank runs on. */
#ifndef STARCELL_COMMANDS_MACHINE_H
#define STARCELL_COMMANDS_MACHINE_H

#include "base/grid.h"
#include "commands/report.h"
#include "runtime/context.h"

/* Adds "build". */
int report_build(starcell_report *report);

/* These two need the runtime, and are collective. */

/* Adds "ranks": each one's host, cores, workers, GPU and memory. */
int report_ranks(struct context *context, starcell_report *report);
/* Adds "memory": each rank's peak so far, in bytes and per voxel of its share of `grid`. */
int report_memory(struct context *context, starcell_report *report, const struct grid *grid);

#endif
