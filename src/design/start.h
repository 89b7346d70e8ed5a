/* Designs to start from. The values depend on neither the tiling nor the number of ranks. */
#ifndef STARCELL_DESIGN_START_H
#define STARCELL_DESIGN_START_H

#include "runtime/field/field.h"

#include <stdint.h>

enum start_kind { START_UNIFORM, START_RANDOM, START_FILTERED_RANDOM, START_FILE };

struct start_options {
    enum start_kind kind;
    double uniform_density;
    double mean, correlation_length; /* of a filtered random start */
    uint64_t seed;
};

static inline bool start_is_random(const struct start_options *options)
{
    return options->kind == START_RANDOM || options->kind == START_FILTERED_RANDOM;
}

/* `design` comes from field_create_host on `grid`. A start from a file is an error. Collective. */
int start_generate(struct field *design, const struct grid *grid, const struct start_options *options);

/* For a run's further starts: one that no user's first start is likely to have. */
static inline uint64_t start_further_seed(uint64_t seed, uint64_t number)
{
    return (seed + number * 1000003) & INT64_MAX;
}

#endif
