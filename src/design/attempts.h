/* What a run does around the driver: the starts that it tries, and the verdict. Each leaves its result in the driver's
 * `returned`, and describes it in the driver's `result` as if the run had not been interrupted. Both are collective. */
#ifndef STARCELL_DESIGN_ATTEMPTS_H
#define STARCELL_DESIGN_ATTEMPTS_H

#include "design/driver.h"

/* One attempt from the start. If the coarse grids fail, a second one takes that start to the finest grid. */
int attempt_grey(struct driver *driver);
/* Attempts from new starts until one gives a good part, or the steps run out. */
int attempt_printable(struct driver *driver, const struct design_request *request);

/* muTopOpt's words. */
static const char LIMIT_MESSAGE[] = "NO CONVERGENCE: MAXITERATIONS REACHED";

#endif
