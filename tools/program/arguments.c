#include "arguments.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A command takes from `least` to `most` files. */
static const struct form {
    const char *name, *synopsis;
    int least, most;
} forms[] = {
    [COMMAND_OPTIMIZE] = {"optimize", "[CONTROL]", 0, 1},
    [COMMAND_SWEEP] = {"sweep", "[CONTROL] --vary KEY=[A,B,...]", 0, 1},
    [COMMAND_FAMILY] = {"family", "[CONTROL] --vary KEY=[LOW,HIGH]", 0, 1},
    [COMMAND_EVALUATE] = {"evaluate", "[CONTROL]", 0, 1},
    [COMMAND_HOMOGENIZE] = {"homogenize", "DESIGN", 1, 1},
    [COMMAND_EXPORT] = {"export", "DESIGN OUT", 2, 2},
    [COMMAND_BENCH] = {"bench", "[OPTIONS]", 0, 0},
    [COMMAND_INFO] = {"info", "[OPTIONS]", 0, 0},
    [COMMAND_WRITE_DEFAULTS] = {"--write-defaults", "FILE", 1, 1},
};

enum { MAX_WORDS = 4 }; /* a command, its files, and one too many */

struct parser {
    struct arguments *arguments;
    char **next; /* ends with NULL */
    const char *words[MAX_WORDS];
    int word_count;
    bool json, quiet, verbose, help, version, write_defaults, has_assignment;
};

__attribute__((format(printf, 2, 3))) static bool complain(struct parser *parser, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)vsnprintf(parser->arguments->complaint, sizeof parser->arguments->complaint, format, values);
    va_end(values);
    return false;
}

static void add_word(struct parser *parser, const char *word)
{
    if (parser->word_count < MAX_WORDS)
        parser->words[parser->word_count++] = word;
}

static bool add_pair(struct parser *parser, bool is_assignment, const char *name, size_t length, const char *value)
{
    struct pair *pair = &parser->arguments->pairs[parser->arguments->pair_count++];
    *pair = (struct pair){is_assignment, strndup(name, length), value};
    return pair->name || complain(parser, "no memory for the command line");
}

static bool add_assignment(struct parser *parser, const char *text)
{
    const size_t length = strcspn(text, "=");
    if (length == 0 || !text[length])
        return complain(parser, "--set is given \"%s\"; it takes section.key=VALUE", text);
    parser->has_assignment = true;
    return add_pair(parser, true, text, length, text + length + 1);
}

static bool set_control(struct parser *parser, const char *path)
{
    if (!*path)
        return complain(parser, "the name of the control file is missing");
    if (parser->arguments->control)
        return complain(parser, "two control files are given, \"%s\" and \"%s\"; use one, and --set for changes",
                        parser->arguments->control, path);
    parser->arguments->control = path;
    return true;
}

static bool is_named(const char *name, size_t length, const char *wanted)
{
    return strlen(wanted) == length && strncmp(name, wanted, length) == 0;
}

static bool *find_switch(struct parser *parser, const char *name, size_t length)
{
    if (is_named(name, length, "json"))
        return &parser->json;
    if (is_named(name, length, "quiet"))
        return &parser->quiet;
    if (is_named(name, length, "verbose"))
        return &parser->verbose;
    if (is_named(name, length, "help"))
        return &parser->help;
    return is_named(name, length, "version") ? &parser->version : NULL;
}

/* The value follows "=", or is the next word unless that is an option. Without one it is "". */
static const char *take_value(struct parser *parser, const char *end_of_name)
{
    if (*end_of_name)
        return end_of_name + 1;
    return *parser->next && strncmp(*parser->next, "--", 2) != 0 ? *parser->next++ : "";
}

static bool parse_option(struct parser *parser, const char *name)
{
    const size_t length = strcspn(name, "=");
    bool *flag = find_switch(parser, name, length);
    if (flag) {
        *flag = true;
        return !name[length] || complain(parser, "--%.*s takes no value", (int)length, name);
    }
    /* The next word is not theirs. */
    if (strcmp(name, "invert") == 0 || strcmp(name, "mirror") == 0 || strcmp(name, "keep-fragments") == 0)
        return add_pair(parser, false, name, length, "");
    const char *value = take_value(parser, name + length);
    if (is_named(name, length, "set"))
        return add_assignment(parser, value);
    if (is_named(name, length, "control"))
        return set_control(parser, value);
    if (!is_named(name, length, "write-defaults"))
        return add_pair(parser, false, name, length, value);
    parser->write_defaults = true;
    if (*value)
        add_word(parser, value);
    return true;
}

static bool parse_words(struct parser *parser)
{
    bool options_ended = false;
    while (*parser->next) {
        const char *word = *parser->next++;
        if (options_ended || word[0] != '-')
            add_word(parser, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (strcmp(word, "-h") == 0)
            parser->help = true;
        else if (word[1] != '-')
            return complain(parser, "there is no option %s; `starcell --help` lists them", word);
        else if (!parse_option(parser, word + 2))
            return false;
    }
    return true;
}

/* Sets the command, and returns the number of words that name it. */
static int find_command(struct parser *parser)
{
    parser->arguments->command = parser->write_defaults ? COMMAND_WRITE_DEFAULTS : COMMAND_OPTIMIZE;
    if (parser->write_defaults || parser->word_count == 0)
        return 0;
    for (enum command command = COMMAND_OPTIMIZE; command <= COMMAND_INFO; command++) {
        if (strcmp(parser->words[0], forms[command].name) == 0) {
            parser->arguments->command = command;
            return 1;
        }
    }
    return 0;
}

static bool take_files(struct parser *parser, const char **files, int count)
{
    struct arguments *arguments = parser->arguments;
    const struct form *form = &forms[arguments->command];
    if (count > form->most)
        return complain(parser, "\"%s\" is one argument too many; the form is `starcell %s %s`", files[form->most],
                        form->name, form->synopsis);
    if (count < form->least)
        return complain(parser, "a file name is missing; the form is `starcell %s %s`", form->name, form->synopsis);
    for (int i = 0; i < count; i++)
        arguments->files[i] = files[i];
    return form->least > 0 || count == 0 || set_control(parser, files[0]);
}

static bool settle_command(struct parser *parser)
{
    const int named = find_command(parser);
    if (!named && !parser->write_defaults && parser->word_count > 0 && access(parser->words[0], F_OK) != 0)
        return complain(parser,
                        "\"%s\" is neither a control file that exists nor a command; the commands are optimize, "
                        "sweep, family, evaluate, homogenize, export, bench and info",
                        parser->words[0]);
    return take_files(parser, parser->words + named, parser->word_count - named);
}

bool arguments_parse(struct arguments *arguments, int count, char **words)
{
    *arguments = (struct arguments){.pairs = calloc((size_t)count, sizeof(struct pair))};
    struct parser parser = {.arguments = arguments, .next = words + 1};
    if (!arguments->pairs)
        return complain(&parser, "no memory for the command line");
    if (!parse_words(&parser))
        return false;
    arguments->json = parser.json;
    if (parser.help || parser.version) {
        arguments->topic = find_command(&parser) ? arguments->command : COMMAND_HELP;
        arguments->command = parser.help ? COMMAND_HELP : COMMAND_VERSION;
        return true;
    }
    if (parser.quiet && parser.verbose)
        return complain(&parser, "--quiet and --verbose contradict each other; give one of them");
    arguments->verbosity = parser.quiet ? QUIET : parser.verbose ? VERBOSE : USUAL;
    if (!settle_command(&parser))
        return false;
    if (arguments->command == COMMAND_WRITE_DEFAULTS && (arguments->control || arguments->pair_count > 0))
        return complain(&parser, "--write-defaults writes the defaults, so it takes no settings and no other option");
    if (arguments->command == COMMAND_OPTIMIZE && !arguments->control && !parser.has_assignment)
        return complain(&parser, "give a control file or some --set section.key=VALUE. To begin, try\n"
                                 "    starcell examples/quickstart.json\n"
                                 "The examples are in the source tree, and installed in share/doc/starcell/examples.\n"
                                 "`starcell --help` lists the commands and keys.");
    return true;
}

void arguments_release(struct arguments *arguments)
{
    for (int i = 0; i < arguments->pair_count; i++)
        free(arguments->pairs[i].name);
    free(arguments->pairs);
}

static void quote_word(FILE *stream, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%+=:,./-_";
    if (*word && !word[strspn(word, plain)]) {
        (void)fputs(word, stream);
        return;
    }
    (void)fputc('\'', stream);
    for (; *word; word++)
        (void)(*word == '\'' ? fputs("'\\''", stream) : fputc(*word, stream));
    (void)fputc('\'', stream);
}

char *arguments_quote(int count, char **words)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    for (int i = 0; i < count; i++) {
        if (i > 0)
            (void)fputc(' ', stream);
        quote_word(stream, words[i]);
    }
    if (fclose(stream) == 0)
        return text;
    free(text);
    return NULL;
}
