/* From the section `target` to a struct target. */
#ifndef STARCELL_SETTINGS_PLAN_TARGET_H
#define STARCELL_SETTINGS_PLAN_TARGET_H

#include "settings/settings.h"

void plan_target(struct target *target, const struct settings *settings, const struct material *material);
/* Refuses a tensor that no material has. */
int check_target_tensors(const struct settings *settings, const struct target *target);

#endif
