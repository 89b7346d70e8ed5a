/* The settings that a result records about its problem. A call that fails may leave some of them changed. */
#ifndef STARCELL_IO_RESULT_RECORDED_H
#define STARCELL_IO_RESULT_RECORDED_H

#include "settings/settings.h"

int recorded_from_control(struct settings *settings, const char *control);
/* Gives a key that takes a number this value, as if the result had recorded it. */
int recorded_set_number(struct settings *settings, const char *key, double value);
/* Replaces the text of a control by one in which the key has that value. */
int recorded_control_at(char **control, const char *key, double value);

/* What a printable run was held to, in its own lengths. A width that it did not set is NAN. */
struct recorded_limits {
    double minimum_feature, minimum_gap;
    bool open_pores, has_masks;
};
int recorded_limits(const char *control, struct recorded_limits *limits);

/* Whether it is the command line of a muTopOpt from before control files, all of which give the grid. */
bool command_line_has_flags(const char *command_line);
/* `before_1_1` selects the defaults and the regularisation weight of muTopOpt's first versions. */
int recorded_from_command_line(struct settings *settings, const char *command_line, const struct grid *grid,
                               bool before_1_1);

#endif
