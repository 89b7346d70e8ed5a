/* Other names for the keys and sections of a control, from engineering, other codes and muTopOpt's flags. */
#ifndef STARCELL_SETTINGS_SYNONYMS_H
#define STARCELL_SETTINGS_SYNONYMS_H

/* Names are in lower case, without underscores, and have spaces between them. */
struct synonyms {
    const char *path;
    const char *anywhere; /* these mean the key in any section */
    const char *at_home;  /* these only in the key's own */
    const char *caveat;   /* if the value would differ; else NULL */
};

/* Ends with a NULL path. */
extern const struct synonyms synonyms[];

#endif
