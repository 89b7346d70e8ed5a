/* The methods that a search can use. */
#ifndef STARCELL_OPTIMIZE_METHODS_H
#define STARCELL_OPTIMIZE_METHODS_H

#include "optimize/search.h"

extern const struct method trust_region_method, lbfgs_method, smoothed_lbfgs_method;

#endif
