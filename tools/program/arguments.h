/* The command line, split into its parts. Nothing here reads a file or checks a setting. */
#ifndef STARCELL_PROGRAM_ARGUMENTS_H
#define STARCELL_PROGRAM_ARGUMENTS_H

#include <stdbool.h>

enum command {
    COMMAND_OPTIMIZE,
    COMMAND_SWEEP,
    COMMAND_FAMILY,
    COMMAND_EVALUATE,
    COMMAND_HOMOGENIZE,
    COMMAND_EXPORT,
    COMMAND_BENCH,
    COMMAND_INFO,
    COMMAND_WRITE_DEFAULTS,
    COMMAND_HELP,
    COMMAND_VERSION
};

enum verbosity { USUAL, QUIET, VERBOSE };

/* An assignment of --set, or an option for the library. */
struct pair {
    bool is_assignment;
    char *name;
    const char *value;
};

struct arguments {
    enum command command;
    enum command topic; /* of the help; COMMAND_HELP for all */
    enum verbosity verbosity;
    const char *control; /* may be NULL */
    const char *files[2];
    bool json;
    struct pair *pairs;
    int pair_count;
    char complaint[1024];
};

/* On false, `complaint` says what is wrong. Release the arguments in either case. */
bool arguments_parse(struct arguments *arguments, int count, char **words);
void arguments_release(struct arguments *arguments);

/* The words quoted for a POSIX shell. The caller frees the text; NULL if memory runs out. */
char *arguments_quote(int count, char **words);

#endif
