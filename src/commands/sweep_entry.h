/* Reads one entry in a sweep's list of designs. Any of its members may be missing. */
#ifndef STARCELL_COMMANDS_SWEEP_ENTRY_H
#define STARCELL_COMMANDS_SWEEP_ENTRY_H

#include "commands/report.h"

/* `path` is as for report_member. NULL if no string is there. */
const char *entry_string(const json_t *design, const char *path);

bool entry_has_status(const json_t *design, const char *status);
/* Whether the design has ended without a flaw, and meets its target or the conditions of its maximum. */
bool entry_is_met(const json_t *design);

/* Of the varied key with this index. */
const json_t *entry_value(const json_t *design, const json_t *keys, size_t index);
/* A string as it is, and anything else as JSON. The caller frees it. NULL if memory runs out. */
char *entry_text(const json_t *value);

#endif
