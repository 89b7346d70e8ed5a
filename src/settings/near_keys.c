#include "settings/near_keys.h"

#include "settings/keys.h"
#include "settings/synonyms.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS "._- "

enum { NAME_SIZE = 64, SHORTEST_ABBREVIATION = 3, MOST_GUESSES = 3 };
/* ELSEWHERE is added for a key of another section than the typed one. */
enum likeness { SAME, SYNONYM, ONE_TYPO, TWO_TYPOS, ABBREVIATION, UNLIKE, ELSEWHERE = UNLIKE + 1 };

struct name {
    char text[NAME_SIZE];
};

/* In lower case and without separators. */
static struct name plain(const char *text)
{
    struct name name = {""};
    for (size_t length = 0; *text && length + 1 < NAME_SIZE; text++)
        if (!strchr(SEPARATORS, *text))
            name.text[length++] = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
    return name;
}

static struct name first_name(const char *path)
{
    struct name name;
    (void)snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(path, "."), path);
    return name;
}

static const char *last_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

/* Whether at most `typos` letters were added, dropped, replaced or swapped. */
static bool is_within(const char *a, const char *b, int typos)
{
    for (; *a && *a == *b; a++)
        b++;
    if (typos == 0 || (!*a && !*b))
        return *a == *b;
    return (*a && is_within(a + 1, b, typos - 1)) || (*b && is_within(a, b + 1, typos - 1)) ||
           (*a && *b &&
            (is_within(a + 1, b + 1, typos - 1) ||
             (a[0] == b[1] && a[1] == b[0] && is_within(a + 2, b + 2, typos - 1))));
}

/* Names that look alike and mean different things: nu21 and nu12, min_radius and max_radius. */
static bool are_opposed(const char *a, const char *b)
{
    return strpbrk(b, "123") || (strncmp(a, "min", 3) == 0 && strncmp(b, "max", 3) == 0) ||
           (strncmp(a, "max", 3) == 0 && strncmp(b, "min", 3) == 0);
}

/* Whether the typed words begin some of the name's words, in their order. */
static bool abbreviates(const char *typed, const char *name)
{
    for (const char *word = name; word; word = strchr(word, '_')) {
        word += *word == '_';
        const size_t length = strcspn(typed, SEPARATORS);
        if (length < SHORTEST_ABBREVIATION || strncasecmp(typed, word, length) != 0)
            continue;
        if (!typed[length])
            return true;
        typed += length + 1;
    }
    return false;
}

static bool is_listed(const char *name, const char *list)
{
    const size_t length = strlen(name);
    for (const char *at = list; length > 0 && (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static const struct synonyms *find_synonym(const char *typed, const char *path, bool at_home)
{
    const struct name name = plain(typed);
    for (const struct synonyms *row = synonyms; row->path; row++)
        if (strcmp(row->path, path) == 0 &&
            (is_listed(name.text, row->anywhere) || (at_home && is_listed(name.text, row->at_home))))
            return row;
    return NULL;
}

/* Of a typed name and the last name of `path`. One word, such as "density", means other things in other sections. */
static enum likeness compare_names(const char *typed, const char *path, bool at_home)
{
    const struct name a = plain(typed), b = plain(last_name(path));
    const bool is_specific = at_home || strchr(last_name(path), '_');
    if (is_specific && strcmp(a.text, b.text) == 0)
        return SAME;
    if (find_synonym(typed, path, at_home))
        return SYNONYM;
    if (!is_specific || are_opposed(a.text, b.text))
        return UNLIKE;
    if (strlen(b.text) >= 4 && is_within(a.text, b.text, 1))
        return ONE_TYPO;
    if (strlen(b.text) >= 9 && is_within(a.text, b.text, 2))
        return TWO_TYPOS;
    return (at_home || strpbrk(typed, SEPARATORS)) && abbreviates(typed, last_name(path)) ? ABBREVIATION : UNLIKE;
}

static bool is_typed_in(const char *typed, const char *section)
{
    return strchr(typed, '.') && compare_names(first_name(typed).text, section, true) != UNLIKE;
}

static bool is_at_home(const char *typed, const char *path)
{
    return strchr(path, '.') ? is_typed_in(typed, first_name(path).text) : !strchr(typed, '.');
}

static int compare_paths(const char *typed, const char *path)
{
    if (strcmp(plain(typed).text, plain(path).text) == 0)
        return SAME;
    /* The solid's moduli and the cell's have the same names. */
    const struct name section = first_name(path);
    if ((is_typed_in(typed, "material") && strcmp(section.text, "target") == 0) ||
        (is_typed_in(typed, "target") && strcmp(section.text, "material") == 0))
        return ELSEWHERE + UNLIKE;
    /* Nor are the void's those of the solid. */
    if (is_typed_in(typed, "material") && strstr(typed, ".void."))
        return strcmp(path, "material.void_ratio") == 0 ? SYNONYM : ELSEWHERE + UNLIKE;
    const bool at_home = is_at_home(typed, path);
    const enum likeness likeness = compare_names(last_name(typed), path, at_home);
    return (likeness != UNLIKE && (at_home || !strchr(typed, '.')) ? 0 : ELSEWHERE) + (int)likeness;
}

struct guesses {
    int likeness, count;
    struct name paths[MOST_GUESSES];
};

static void consider(struct guesses *guesses, const char *typed, const struct name *path)
{
    const int likeness = compare_paths(typed, path->text);
    if (likeness < guesses->likeness)
        *guesses = (struct guesses){.likeness = likeness};
    if (likeness == guesses->likeness && likeness < ELSEWHERE + UNLIKE && guesses->count++ < MOST_GUESSES)
        guesses->paths[guesses->count - 1] = *path;
}

void add_near_keys(struct text *text, const char *typed)
{
    struct guesses guesses = {.likeness = ELSEWHERE + UNLIKE};
    for (int k = 0; k < key_count; k++) {
        /* The key, and each section that it is the first of. */
        struct name path;
        (void)snprintf(path.text, sizeof path.text, "%s", keys[k].path);
        for (char *end = strchr(path.text, '\0'); end; end = strrchr(path.text, '.')) {
            *end = '\0';
            if (k == 0 || !key_within(&keys[k - 1], path.text))
                consider(&guesses, typed, &path);
        }
    }
    for (int g = 0; g < guesses.count && guesses.count <= MOST_GUESSES; g++) {
        const char *path = guesses.paths[g].text;
        const struct synonyms *synonym = find_synonym(last_name(typed), path, true);
        text_add(text, "%s%s", g == 0 ? "" : (g + 1 == guesses.count ? " or " : ", "), path);
        if (synonym && synonym->caveat && guesses.likeness != SAME)
            text_add(text, ", %s", synonym->caveat);
    }
}
