#include "settings/unknown_key.h"

#include "base/text.h"
#include "settings/keys.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { NAME_SIZE = 128, MIN_FRAGMENT = 3 };

bool is_section(const char *path)
{
    for (int k = 0; k < key_count; k++)
        if (key_within(&keys[k], path))
            return strcmp(keys[k].path, path) != 0;
    return false;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Levenshtein's, ignoring letter case. `name` is shorter than NAME_SIZE. */
static int edit_distance(const char *typed, const char *name)
{
    const int length = (int)strlen(name);
    int row[NAME_SIZE] = {0};
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; typed[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            const int replaced = diagonal + (tolower((unsigned char)typed[i]) != tolower((unsigned char)name[j - 1]));
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static const char *last_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

/* The last names must be alike; among those, the whole path decides. INT_MAX if they are not. */
static int remoteness(const char *typed, const char *path)
{
    const char *name = last_name(typed);
    const int length = (int)strlen(name);
    int distance = edit_distance(name, last_name(path));
    if (length >= MIN_FRAGMENT && strcasestr(last_name(path), name))
        distance = smaller(distance, 2);
    if (distance > (length + 1) / 3 + (length > MIN_FRAGMENT))
        return INT_MAX;
    return 2 * distance + edit_distance(typed, path);
}

/* Among the keys and the sections. Leaves `nearest` as it is if none is near. */
static void find_nearest(const char *typed, char nearest[NAME_SIZE])
{
    int least = INT_MAX;
    for (int k = 0; k < key_count; k++) {
        char path[NAME_SIZE];
        (void)snprintf(path, sizeof path, "%s", keys[k].path);
        for (char *end = path + strlen(path); end; end = strrchr(path, '.')) {
            *end = '\0';
            const int score = remoteness(typed, path);
            if (score < least) {
                least = score;
                memcpy(nearest, path, NAME_SIZE);
            }
        }
    }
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
    struct text message = {0};
    char nearest[NAME_SIZE] = "";
    find_nearest(path, nearest);
    text_add(&message, "unknown key \"%.*s\"", NAME_SIZE, path);
    if (nearest[0])
        text_add(&message, "; did you mean %s? ", nearest);
    else
        text_add(&message, ". ");
    add_members(&message, path);
    text_to_error(&message);
    return STARCELL_ERR_ARGUMENT;
}
