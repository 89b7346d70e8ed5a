/* The table of control keys. Parsing, defaults, help, the JSON Schema and every written control come from it. */
#ifndef STARCELL_SETTINGS_KEYS_H
#define STARCELL_SETTINGS_KEYS_H

#include "settings/settings.h"

/* The comment names the member's type. */
enum key_type {
    KEY_NUMBER,      /* double */
    KEY_INTERVAL,    /* struct interval */
    KEY_INTEGER,     /* int */
    KEY_LIMIT,       /* int; a value too large for it means no limit */
    KEY_SEED,        /* int64_t */
    KEY_FLAG,        /* bool */
    KEY_CHOICE,      /* an enum, or int */
    KEY_TEXT,        /* char[SETTINGS_TEXT_SIZE] */
    KEY_DEVICE,      /* the same, for parse_device */
    KEY_POINTS,      /* struct axis_points */
    KEY_LENGTHS,     /* struct axis_lengths */
    KEY_LOAD_CASES,  /* struct load_cases */
    KEY_STRESSES,    /* struct mean_stresses */
    KEY_PHASES,      /* struct phases */
    KEY_STIFFNESS,   /* struct given_matrix */
    KEY_CONDUCTIVITY /* the same */
};

struct range {
    double low, high;
    bool low_open, high_open;
};

enum key_trait {
    TRAIT_NULLABLE = 1,
    TRAIT_HAS_UNIT = 2,   /* its size depends on the user's units */
    TRAIT_OWN_KEY = 4,    /* muTopOpt does not know the key */
    TRAIT_OWN_DEFAULT = 8 /* muTopOpt knows the key, but not its default value */
};

struct key {
    const char *path;
    size_t offset; /* in struct settings */
    enum key_type type;
    unsigned traits;
    double number;              /* the default, NAN for null; of a choice, its index */
    const char *text;           /* the default of a text; NULL for null */
    struct range range;         /* of a number, or of each entry of a list */
    const char *const *choices; /* ends with NULL */
    const char *help;
};

/* In the order of a written control. Keys of one section are adjacent. */
extern const struct key keys[];
extern const int key_count;

/* NULL if there is none. */
const struct key *key_find(const char *path);
/* Whether `key` is `path` or lies in that section. Every key lies in "". */
bool key_within(const struct key *key, const char *path);
/* The kind of target that the key belongs to; false if it chooses none. */
bool key_target_kind(const struct key *key, enum target_kind *kind);

static inline void *key_member(const struct key *key, struct settings *settings)
{
    return (char *)settings + key->offset;
}

static inline const void *key_value(const struct key *key, const struct settings *settings)
{
    return (const char *)settings + key->offset;
}

/* The value as the table would give it: NAN for null, and INFINITY where no number stands for it. */
double key_number(const struct key *key, const struct settings *settings);
void key_set_number(const struct key *key, struct settings *settings, double number);
/* Both also mark the key as not given. */
void key_set_default(const struct key *key, struct settings *settings);
void key_set_null(const struct key *key, struct settings *settings);
/* Resets every key at or below `path`. */
void section_set_default(const char *path, struct settings *settings);
bool key_is_null(const struct key *key, const struct settings *settings);
bool key_at_default(const struct key *key, const struct settings *settings);

bool range_holds(struct range range, double value);
/* Splits "gpu:1"; false if `text` names no device. */
bool parse_device(const char *text, enum device_choice *device, int *gpu_index);

#endif
