/* What the family command tells of its cells. Nothing here is collective. */
#ifndef STARCELL_COMMANDS_FAMILY_REPORT_H
#define STARCELL_COMMANDS_FAMILY_REPORT_H

#include "commands/judgement.h"
#include "design/family.h"

/* These return new JSON values, or NULL if memory runs out. */
json_t *family_report_range(const struct members *members);
json_t *family_report_members(const struct job *job, const struct members *members);

/* The largest error and the least widths of the members and of the cells between them. */
struct family_cell family_worst(const struct members *members);

/* A clause on why the cell at that value of the key does not hold. */
struct words family_miss(const struct job *job, const char *key, const struct family_cell *cell, double tolerance);

#endif
