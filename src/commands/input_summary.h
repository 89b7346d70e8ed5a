/* The part of a report that says how the design's file was read. */
#ifndef STARCELL_COMMANDS_INPUT_SUMMARY_H
#define STARCELL_COMMANDS_INPUT_SUMMARY_H

#include "commands/job.h"

/* The member "input". The job has a source. Not collective. */
json_t *input_summary(const struct job *job);

#endif
