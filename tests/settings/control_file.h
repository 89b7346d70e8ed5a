#ifndef STARCELL_TESTS_SETTINGS_CONTROL_FILE_H
#define STARCELL_TESTS_SETTINGS_CONTROL_FILE_H

#include "base/error.h"
#include "settings/control.h"
#include "settings/control_text.h"

static inline int apply_control_file(struct settings *settings, const char *path)
{
    json_t *root = NULL;
    TRY(read_control_file(path, &root));
    const int status = control_apply(settings, root, path);
    json_decref(root);
    return status;
}

#endif
