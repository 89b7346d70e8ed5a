#include "settings/control.h"

#include "settings/key_json.h"

#include <stdlib.h>
#include <string.h>

enum { HELP_INDENT = 6, HELP_WIDTH = 74 };

static void add_wrapped(struct text *text, const char *words)
{
    while (*words) {
        const char *space = strlen(words) > HELP_WIDTH ? memrchr(words, ' ', HELP_WIDTH + 1) : NULL;
        const size_t length = space ? (size_t)(space - words) : strlen(words);
        text_add(text, "%*s%.*s\n", HELP_INDENT, "", (int)length, words);
        words += length + (space != NULL);
    }
}

static void add_key(struct text *text, const struct key *key, const struct settings *defaults)
{
    json_t *value = key_to_json(key, defaults);
    text_add(text, "  %s = ", key->path);
    text_add_json(text, value);
    text_add(text, "\n");
    json_decref(value);

    struct text sentence = {0};
    char *words = NULL;
    text_add(&sentence, "%s Takes ", key->help);
    text_add_allowed(&sentence, key);
    text_add(&sentence, ".");
    if (text_finish(&sentence, &words) == STARCELL_OK)
        add_wrapped(text, words);
    else
        text->failed = true;
    free(words);
}

int control_help(char **text)
{
    struct settings defaults;
    settings_defaults(&defaults);
    struct text help = {0};
    for (int k = 0; k < key_count; k++)
        add_key(&help, &keys[k], &defaults);
    return text_finish(&help, text);
}
