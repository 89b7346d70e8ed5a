/* Chooses the plane in which a sweep is shown, and places its designs and the bounds there. */
#ifndef STARCELL_COMMANDS_SWEEP_CHART_H
#define STARCELL_COMMANDS_SWEEP_CHART_H

#include "io/export/chart.h"
#include "settings/settings.h"

#include <jansson.h>

/* The chart starts zeroed. The caller frees its marks, also after a failure. Its texts last as long as the JSON. */
int sweep_chart(struct chart *chart, const struct settings *base, const json_t *keys, const json_t *designs);

#endif
