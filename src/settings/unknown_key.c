#include "settings/unknown_key.h"

#include "base/text.h"
#include "settings/keys.h"
#include "settings/near_keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 128 };

bool is_section(const char *path)
{
    for (int k = 0; k < key_count; k++)
        if (key_within(&keys[k], path))
            return strcmp(keys[k].path, path) != 0;
    return false;
}

/* Lists the members of the innermost section of `path` that exists. */
static void add_members(struct text *message, const char *path)
{
    char section[NAME_SIZE];
    (void)snprintf(section, sizeof section, "%s", path);
    while (!is_section(section)) {
        char *dot = strrchr(section, '.');
        *(dot ? dot : section) = '\0';
    }
    text_add(message, "%s %s", section[0] ? section : "The top level", "allows");
    const size_t skipped = section[0] ? strlen(section) + 1 : 0;
    const char *previous = NULL;
    for (int k = 0; k < key_count; k++) {
        if (!key_within(&keys[k], section))
            continue;
        const char *name = keys[k].path + skipped;
        const size_t length = strcspn(name, ".");
        if (!previous || strncmp(previous, name, length + 1) != 0)
            text_add(message, "%s %.*s", previous ? "," : "", (int)length, name);
        previous = name;
    }
}

int check_key_path(const char *path)
{
    if (key_find(path) || (path[0] && is_section(path)))
        return STARCELL_OK;
    struct text message = {0}, near = {0};
    add_near_keys(&near, path);
    char section[NAME_SIZE];
    (void)snprintf(section, sizeof section, "%.*s", (int)strcspn(path, "."), path);
    if (near.length == 0 && !is_section(section))
        add_near_keys(&near, section);
    text_add(&message, "unknown key \"%.*s\"", NAME_SIZE, path);
    if (near.length > 0 && !near.failed)
        text_add(&message, "; did you mean %s? ", near.bytes);
    else
        text_add(&message, ". ");
    free(near.bytes);
    add_members(&message, path);
    text_add(&message, ". `starcell --help` lists all keys");
    text_to_error(&message);
    return STARCELL_ERR_ARGUMENT;
}
