#include "settings/variations.h"

#include "settings/control.h"
#include "settings/control_text.h"
#include "settings/key_json.h"
#include "settings/unknown_key.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char *trimmed(char *text)
{
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return text + strspn(text, " \t\r\n");
}

/* A shell takes the quotes from ["cubic","none"], so each word is read as --set would read it. */
static int read_words(const char *key, char *words, json_t *list)
{
    for (char *word = NULL; (word = strsep(&words, ","));) {
        json_t *value = NULL;
        word = trimmed(word);
        if (!*word)
            return fail(STARCELL_ERR_ARGUMENT, "--vary %s has an empty value in its list", key);
        TRY(control_parse_value(key, word, &value));
        if (json_array_append_new(list, value) != 0)
            return fail_memory();
    }
    return STARCELL_OK;
}

static int read_list(const char *key, char *text, json_t **list)
{
    const size_t length = strlen(text);
    if (text[0] != '[' || text[length - 1] != ']')
        return fail(STARCELL_ERR_ARGUMENT, "--vary gives %s the value \"%.200s\"; it takes a list, as in '%s=[A,B]'",
                    key, text, key);
    if (strcspn(text + 1, "[]{}\"") < length - 2) {
        const int status = read_json_text(text, length, "the list of --vary", list);
        return status == STARCELL_OK ? status : fail(STARCELL_ERR_ARGUMENT, "%s: %s", key, error_message());
    }
    text[length - 1] = '\0';
    *list = json_array();
    return *list ? read_words(key, text + 1, *list) : fail_memory();
}

static bool are_same(const json_t *a, const json_t *b)
{
    return json_is_number(a) && json_is_number(b) && json_typeof(a) != json_typeof(b)
               ? json_number_value(a) == json_number_value(b)
               : json_equal(a, b);
}

static int check_list(const char *key, const json_t *list)
{
    if (json_array_size(list) > MAX_COMBINATIONS)
        return fail(STARCELL_ERR_ARGUMENT, "--vary %s has %zu values; the most is %d", key, json_array_size(list),
                    MAX_COMBINATIONS);
    for (size_t i = 0; i < json_array_size(list); i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (are_same(json_array_get(list, i), json_array_get(list, earlier)))
                return fail(STARCELL_ERR_ARGUMENT, "--vary %s has the same value in places %zu and %zu; list each once",
                            key, earlier + 1, i + 1);
    return STARCELL_OK;
}

static int add_list(json_t *variations, char *text)
{
    const char *key = strsep(&text, "=");
    if (!text || !*key)
        return fail(STARCELL_ERR_ARGUMENT,
                    "--vary takes section.key=[A,B,...], as in 'target.young_modulus=[0.1,0.2]'");
    TRY(check_key_path(key));
    if (json_object_get(variations, key))
        return fail(STARCELL_ERR_ARGUMENT, "--vary is given %s twice; put all its values in one list", key);
    json_t *list = NULL;
    int status = read_list(key, trimmed(text), &list);
    if (status == STARCELL_OK)
        status = check_list(key, list);
    if (status == STARCELL_OK && json_object_set(variations, key, list) != 0)
        status = fail_memory();
    json_decref(list);
    return status;
}

int variations_add(json_t **variations, const char *text)
{
    if (!*variations)
        *variations = json_object();
    char *copy = strdup(text);
    const int status = *variations && copy ? add_list(*variations, copy) : fail_memory();
    free(copy);
    return status;
}

static double combinations(json_t *variations)
{
    const char *key = NULL;
    const json_t *list = NULL;
    double product = 1;
    json_object_foreach(variations, key, list) product *= (double)json_array_size(list);
    return product;
}

int variations_count(json_t *variations, int *count)
{
    if (combinations(variations) > MAX_COMBINATIONS)
        return fail(STARCELL_ERR_ARGUMENT, "the lists of --vary make %.15g combinations; the most is %d",
                    combinations(variations), MAX_COMBINATIONS);
    *count = (int)combinations(variations);
    return STARCELL_OK;
}

json_t *variations_pick(json_t *variations, int combination)
{
    const char *key = NULL;
    const json_t *list = NULL;
    json_t *values = json_object();
    size_t stride = (size_t)combinations(variations);
    json_object_foreach(variations, key, list)
    {
        stride /= json_array_size(list);
        if (json_object_set(values, key, json_array_get(list, (size_t)combination / stride % json_array_size(list)))) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}
