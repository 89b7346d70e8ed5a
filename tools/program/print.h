/* Each command's report as text, on standard output. */
#ifndef STARCELL_PROGRAM_PRINT_H
#define STARCELL_PROGRAM_PRINT_H

#include <starcell.h>
#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* print_cell.c */
/* A part gets a short summary, unless it is to be `whole`. */
void print_optimization(const starcell_report *report, bool whole);
/* Prints nothing if the report has no input. */
void print_input(const starcell_report *report);
/* Also for a homogenisation, which lacks the objective. */
void print_evaluation(const starcell_report *report);

/* print_part.c */
/* The uncertainty and the geometry; nothing for a cell of voxels. */
void print_part_facts(const starcell_report *report);
/* The same in short. */
void print_part_summary(const starcell_report *report);
/* `prefix` is "", or the key of what was counted with a dot. */
void print_pieces(const starcell_report *report, const char *prefix);

/* print_strength.c */
/* Prints nothing if the report has no strength. */
void print_strength(const starcell_report *report);

/* print_verdict.c */
void print_wrapped(const char *sentences);
/* Target beside result, or the maximum beside its bound. `prefix` is "", or the cell's key with a dot. */
void print_comparison(const starcell_report *report, const char *prefix);
void print_thresholded(const starcell_report *report);
void print_verdict(const starcell_report *report);

/* print_many.c */
void print_sweep(const starcell_report *report);
void print_family(const starcell_report *report);

/* print_machine.c */
/* What export, or bench with --write-cell, has written. */
void print_written_design(const starcell_report *report);
void print_bench(const starcell_report *report);
void print_info(const starcell_report *report);
/* The codelets of `part`, or with NULL of the whole report, slowest first; nothing if they were not timed. */
void print_codelet_times(const starcell_report *report, const char *part);

#endif
