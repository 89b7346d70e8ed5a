/* The starcell program: hands the command line to the library, and prints what comes back. Only rank 0 prints. */
#include "arguments.h"
#include "help.h"
#include "log.h"
#include "print.h"
#include "signals.h"

#include <jansson.h>
#include <mpi.h>
#include <signal.h>
#include <starcell.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_REFUSED = 2, SECONDS_FOR_LAUNCHER = 4 };

static int own_rank;

static bool speaks(void)
{
    return own_rank == 0;
}

/* Other ranks may be waiting for this one, so it makes no collective call, and the launcher ends them. If they have
 * all failed alike, rank 0 speaks, and the launcher ends the others before they repeat it. */
static _Noreturn void abandon(void)
{
    signals_release();
    if (!speaks())
        sleep(SECONDS_FOR_LAUNCHER);
    if (starcell_rank_count() > 1)
        (void)fprintf(stderr, "starcell: error on rank %d: %s\n", starcell_rank(), starcell_error_message());
    else
        (void)fprintf(stderr, "starcell: error: %s\n", starcell_error_message());
    if (starcell_rank_count() > 1)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE); /* by default, srun lets the others run on after a mere exit */
    _exit(EXIT_FAILURE);
}

static int complain(const char *message, int exit_status)
{
    if (speaks())
        (void)fprintf(stderr, "starcell: error: %s\n", message);
    return exit_status;
}

static int exit_status_for(int status)
{
    if (status == STARCELL_OK)
        return EXIT_SUCCESS;
    if (status == STARCELL_ERR_RUNTIME)
        abandon();
    const bool refused =
        status == STARCELL_ERR_ARGUMENT || status == STARCELL_ERR_FORMAT || status == STARCELL_ERR_RESOURCES;
    return complain(starcell_error_message(), refused ? EXIT_REFUSED : EXIT_FAILURE);
}

static int on_step(const starcell_report *step, void *context)
{
    static void (*const logs[])(const starcell_report *, enum verbosity) = {
        [COMMAND_OPTIMIZE] = log_step, [COMMAND_SWEEP] = log_sweep, [COMMAND_FAMILY] = log_family};
    const struct arguments *arguments = context;
    if (speaks() && arguments->verbosity != QUIET)
        logs[arguments->command](step, arguments->verbosity);
    return signals_ask_to_stop();
}

static int make_settings(starcell_settings **settings, const struct arguments *arguments)
{
    int status = starcell_settings_create(settings, arguments->control);
    if (status != STARCELL_OK)
        return status;
    for (int i = 0; i < arguments->pair_count && status == STARCELL_OK; i++) {
        const struct pair *pair = &arguments->pairs[i];
        status = (pair->is_assignment ? starcell_settings_set : starcell_settings_set_option)(*settings, pair->name,
                                                                                              pair->value);
    }
    return starcell_agree(status);
}

static int design(struct arguments arguments, starcell_settings *settings, const char *command_line,
                  starcell_report **report)
{
    static int (*const commands[])(const starcell_settings *, starcell_step_handler *, void *, starcell_report **) = {
        [COMMAND_OPTIMIZE] = starcell_optimize, [COMMAND_SWEEP] = starcell_sweep, [COMMAND_FAMILY] = starcell_family};
    int status = starcell_settings_set_option(settings, "command-line", command_line);
    if (status != STARCELL_OK)
        return status;
    signals_catch();
    /* The design is worth more than its log: a reader that leaves must not end the run. */
    (void)signal(SIGPIPE, SIG_IGN);
    status = commands[arguments.command](settings, on_step, &arguments, report);
    log_end();
    return status;
}

static int call_library(const struct arguments *arguments, starcell_settings *settings, const char *command_line,
                        starcell_report **report)
{
    switch (arguments->command) {
    case COMMAND_OPTIMIZE:
    case COMMAND_SWEEP:
    case COMMAND_FAMILY:
        return design(*arguments, settings, command_line, report);
    case COMMAND_EVALUATE:
        return starcell_evaluate(settings, report);
    case COMMAND_HOMOGENIZE:
        return starcell_homogenize(settings, arguments->files[0], report);
    case COMMAND_EXPORT:
        return starcell_export(settings, arguments->files[0], arguments->files[1], report);
    case COMMAND_BENCH:
        return starcell_bench(settings, report);
    default:
        return starcell_info(settings, report);
    }
}

static int print_report(const struct arguments *arguments, const starcell_report *report)
{
    static void (*const printers[])(const starcell_report *) = {[COMMAND_SWEEP] = print_sweep,
                                                                [COMMAND_FAMILY] = print_family,
                                                                [COMMAND_EVALUATE] = print_evaluation,
                                                                [COMMAND_HOMOGENIZE] = print_evaluation,
                                                                [COMMAND_EXPORT] = print_written_design,
                                                                [COMMAND_BENCH] = print_bench,
                                                                [COMMAND_INFO] = print_info};
    if (!starcell_report_json(report))
        return complain("no memory for the report", EXIT_FAILURE);
    if (arguments->json)
        puts(starcell_report_json(report));
    else if (arguments->command == COMMAND_OPTIMIZE)
        print_optimization(report, arguments->verbosity == VERBOSE);
    else
        printers[arguments->command](report);
    return EXIT_SUCCESS;
}

static int run_command(const struct arguments *arguments, const char *command_line)
{
    starcell_settings *settings = NULL;
    starcell_report *report = NULL;
    int status = make_settings(&settings, arguments);
    if (status == STARCELL_OK)
        status = call_library(arguments, settings, command_line, &report);
    const int exit_status = report && speaks() ? print_report(arguments, report) : exit_status_for(status);
    starcell_report_destroy(report);
    starcell_settings_destroy(settings);
    return exit_status;
}

/* Prints `before` and `value`, or with --json an object with `value` under `key`. */
static void print_text(const struct arguments *arguments, const char *before, const char *key, const char *value)
{
    if (!speaks())
        return;
    if (!arguments->json) {
        printf("%s%s\n", before, value);
        return;
    }
    json_t *object = json_pack("{so?}", key, json_string(value));
    json_dumpf(object, stdout, 0);
    json_decref(object);
    printf("\n");
}

static int print_help(const struct arguments *arguments)
{
    char *help = help_text(arguments->topic);
    if (!help)
        return complain("no memory for the help", EXIT_FAILURE);
    print_text(arguments, "", "help", help);
    free(help);
    return EXIT_SUCCESS;
}

static int run(const struct arguments *arguments, const char *command_line)
{
    switch (arguments->command) {
    case COMMAND_HELP:
        return print_help(arguments);
    case COMMAND_VERSION:
        print_text(arguments, "starcell ", "version", starcell_version());
        return EXIT_SUCCESS;
    case COMMAND_WRITE_DEFAULTS: {
        const int status = starcell_write_defaults(arguments->files[0]);
        if (status == STARCELL_OK)
            print_text(arguments, "wrote the defaults to ", "file", arguments->files[0]);
        return exit_status_for(status);
    }
    default:
        return run_command(arguments, command_line);
    }
}

/* The help and the version start no MPI, so that they answer whatever a launcher has left in the environment. */
static int find_rank(const struct arguments *arguments, bool parsed)
{
    const bool alone = parsed && (arguments->command == COMMAND_HELP || arguments->command == COMMAND_VERSION);
    const int status = alone ? STARCELL_OK : starcell_initialize();
    own_rank = alone ? starcell_launcher_rank() : starcell_rank();
    if (speaks())
        starcell_set_notice_handler(log_notice, NULL);
    return status;
}

int main(int count, char **words)
{
    /* A write beyond `ulimit -f` is then an error like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
    struct arguments arguments;
    char *command_line = arguments_quote(count, words);
    const bool parsed = arguments_parse(&arguments, count, words);
    int exit_status = exit_status_for(find_rank(&arguments, parsed));
    if (exit_status == EXIT_SUCCESS)
        exit_status = parsed ? run(&arguments, command_line) : complain(arguments.complaint, EXIT_REFUSED);
    if ((fflush(stdout) != 0 || ferror(stdout)) && exit_status == EXIT_SUCCESS)
        exit_status = complain("cannot write the result to standard output", EXIT_FAILURE);
    free(command_line);
    arguments_release(&arguments);
    starcell_finalize();
    return exit_status;
}
