/* The sweep command. */
#include "base/clock.h"
#include "base/output.h"
#include "commands/checks.h"
#include "commands/commands.h"
#include "commands/scan_options.h"
#include "commands/sweep_design.h"
#include "commands/sweep_entry.h"
#include "commands/sweep_files.h"
#include "commands/sweep_queue.h"
#include "runtime/machine/folders.h"
#include "settings/keys.h"
#include "settings/resolve.h"
#include "settings/variations.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MOST_JOBS = 1024 };
static const double SECONDS_BETWEEN_STEPS = 0.1;
/* A long table is rewritten no more often than keeps its share of the time small. */
static const double SECONDS_BETWEEN_TABLES = 1, WORK_PER_TABLE = 50;

struct sweep {
    starcell_step_handler *on_step;
    void *closure;
    struct job *job;
    const char *folder;
    struct path table, page;
    struct output claim; /* keeps other sweeps out of the folder */
    bool has_claim, stops, table_is_stale;
    json_t *keys, *designs;
    json_t *notes; /* those that have been passed on, as the keys of an object */
    int count, running, finished, met, failed, reused;
    double next_step, next_table;
};

static bool is_writer(const struct sweep *sweep)
{
    return ranks_self(sweep->job->ranks) == 0;
}

static int list_keys(struct sweep *sweep)
{
    const starcell_settings *request = sweep->job->request;
    const char *key = NULL;
    const json_t *values = NULL;
    if (json_object_size(request->variations) == 0)
        return fail(STARCELL_ERR_ARGUMENT, "sweep needs at least one --vary, such as 'target.young_modulus=[0.1,0.2]'");
    sweep->keys = json_array();
    json_object_foreach(request->variations, key, values)
    {
        if (key_within(key_find("output.file"), key) || key_within(key_find("output.restart_control"), key))
            return fail(STARCELL_ERR_ARGUMENT, "a sweep names its files itself, so %s cannot vary; see --into", key);
        sweep->keys = report_append(sweep->keys, json_string(key));
    }
    if (settings_origin(&request->values, "output.file") == ORIGIN_ASSIGNMENT)
        notice("a sweep does not use output.file; its results go into the folder of --into");
    return sweep->keys ? variations_count(request->variations, &sweep->count) : fail_memory();
}

/* A start from a file brings its own grid, which may be of any size. */
static int find_compute(const struct settings *settings, struct context_request *compute)
{
    struct grid grid = {0};
    const bool has_grid = settings_start_kind(settings) != START_FILE || settings_given(settings, "grid.nb_grid_pts");
    if (has_grid)
        TRY(settings_grid(settings, &grid));
    *compute = has_grid ? settings_run_compute(settings, &grid) : settings_compute(settings, &grid);
    return STARCELL_OK;
}

/* The whole machine, with a GPU if any design would take one. A design that lacks its GPU fails alone, unless all
 * insist on one. So does one whose values are refused, unless all are. */
static int plan_host(struct sweep *sweep, struct context_request *host)
{
    int valid = 0, insisting = 0, status = STARCELL_OK;
    *host = (struct context_request){.device = DEVICE_CPU, .gpu_index = -1};
    for (int number = sweep->count; number > 0; number--) {
        struct starcell_settings own = {0};
        struct context_request compute;
        status = sweep_design_request(&own, sweep->job->request, number);
        if (status == STARCELL_OK)
            status = find_compute(&own.values, &compute);
        request_close(&own);
        if (status != STARCELL_OK)
            continue;
        valid++;
        insisting += compute.device == DEVICE_GPU;
        host->device = context_wants_gpu(&compute) ? DEVICE_AUTO : host->device;
        host->gpu_index = compute.gpu_index >= 0 ? compute.gpu_index : host->gpu_index;
    }
    host->device = insisting == valid ? DEVICE_GPU : host->device;
    return valid > 0 ? STARCELL_OK : status;
}

static int plan_sweep(struct sweep *sweep)
{
    double jobs = 0;
    struct job *job = sweep->job;
    struct context_request *host = &job->plan.compute;
    sweep->folder = job->request->options[OPTION_INTO] ? job->request->options[OPTION_INTO] : "sweep";
    sweep->table = folders_path(sweep->folder, "sweep.csv");
    sweep->page = folders_path(sweep->folder, "sweep.html");
    TRY(request_numbers(job->request, OPTION_JOBS, NUMBERS_COUNTS, 1, &jobs));
    if (jobs > MOST_JOBS)
        return fail(STARCELL_ERR_ARGUMENT, "--jobs is %g; the most is %d", jobs, MOST_JOBS);
    TRY(list_keys(sweep));
    TRY(plan_host(sweep, host));
    host->guests = (int)fmin(jobs > 0 ? jobs : MOST_JOBS, sweep->count);
    host->fills_seats = jobs > 0;
    sweep->notes = json_object();
    sweep->designs = json_array();
    for (int number = 1; number <= sweep->count; number++)
        sweep->designs = report_append(sweep->designs, sweep_design_unstarted(job->request, number));
    return sweep->designs && sweep->notes ? STARCELL_OK : fail_memory();
}

static int claim_folder(struct sweep *sweep)
{
    if (!folders_make_writable(sweep->folder))
        return fail(STARCELL_ERR_ARGUMENT, "cannot write into the folder %s: %s; see --into", sweep->folder,
                    strerror(errno));
    if (!is_writer(sweep))
        return STARCELL_OK;
    const struct named_path outputs[] = {{"the table", sweep->table.text}, {"the map", sweep->page.text}};
    TRY(check_outputs(outputs, 2, &(struct named_path){"the control file", sweep->job->request->control}, 1));
    sweep->has_claim = true;
    const int status = output_open(&sweep->claim, folders_path(sweep->folder, "sweep").text);
    return status == STARCELL_OK
               ? status
               : fail(status, "cannot claim the folder %s; another sweep may be using it, see --into (%s)",
                      sweep->folder, error_message());
}

static int write_table(struct sweep *sweep)
{
    const double start = clock_seconds();
    TRY(is_writer(sweep) ? sweep_write_table(sweep->table.text, sweep->keys, sweep->designs) : STARCELL_OK);
    sweep->table_is_stale = false;
    sweep->next_table = clock_seconds() + fmax(SECONDS_BETWEEN_TABLES, WORK_PER_TABLE * (clock_seconds() - start));
    return STARCELL_OK;
}

static json_t *tally(const struct sweep *sweep)
{
    return json_pack("{si si si si si sf}", "count", sweep->count, "finished", sweep->finished, "met", sweep->met,
                     "failed", sweep->failed, "reused", sweep->reused, "seconds",
                     clock_seconds() - sweep->job->start.seconds);
}

/* `design` has just ended, or is NULL. */
static int show_step(struct sweep *sweep, json_t *design)
{
    if (!sweep->on_step)
        return STARCELL_OK;
    starcell_report *step = report_create();
    int status = report_add(step, tally(sweep));
    if (status == STARCELL_OK)
        status = report_add(step, json_pack("{si sO*}", "running", sweep->running, "design", design));
    status = report_show_step(status, step, sweep->on_step, sweep->closure, &sweep->stops);
    sweep->next_step = clock_seconds() + SECONDS_BETWEEN_STEPS;
    return status;
}

/* Most notes are the same for every design, and are given once. */
static void pass_on_notes(struct sweep *sweep, const json_t *design, int number)
{
    const json_t *notes = json_object_get(design, "notes");
    for (size_t n = 0; n < json_array_size(notes); n++) {
        const char *note = json_string_value(json_array_get(notes, n));
        if (note && !json_object_get(sweep->notes, note) && json_object_set_new(sweep->notes, note, json_null()) == 0)
            notice("design %d: %s", number, note);
    }
}

static int receive(json_t *design, void *closure)
{
    struct sweep *sweep = closure;
    const int number = (int)report_number(design, "number");
    const bool reused = json_is_true(json_object_get(design, "reused"));
    sweep->finished += !entry_has_status(design, "interrupted");
    sweep->failed += entry_has_status(design, "failed");
    sweep->met += entry_is_met(design);
    sweep->reused += reused;
    sweep->running -= sweep->running > 0;
    sweep->table_is_stale = true;
    if (json_array_set(sweep->designs, (size_t)number - 1, design) != 0)
        return fail_memory();
    if (!reused)
        pass_on_notes(sweep, design, number);
    return show_step(sweep, design);
}

static int watch(int running, bool *stop, void *closure)
{
    struct sweep *sweep = closure;
    sweep->running = running;
    /* The designs matter more, and the last table reports its own failure. */
    if (sweep->table_is_stale && clock_seconds() >= sweep->next_table && write_table(sweep) != STARCELL_OK)
        sweep->next_table = INFINITY;
    TRY(clock_seconds() >= sweep->next_step ? show_step(sweep, NULL) : STARCELL_OK);
    *stop = sweep->stops;
    return STARCELL_OK;
}

static json_t *obtain_design(struct guest *guest, const atomic_bool *stops, const void *closure)
{
    const struct sweep *sweep = closure;
    return sweep_design_obtain(sweep->job->request, sweep->folder, guest, stops);
}

static int write_summaries(struct sweep *sweep)
{
    TRY(write_table(sweep));
    return is_writer(sweep) ? sweep_write_page(sweep->page.text, &sweep->job->settings, sweep->keys, sweep->designs)
                            : STARCELL_OK;
}

static int run_sweep(struct job *job, starcell_report *report, void *closure)
{
    struct sweep *sweep = closure;
    sweep->job = job;
    TRY(ranks_agree(job->ranks, plan_sweep(sweep)));
    TRY(job_start_runtime(job));
    TRY(ranks_agree(job->ranks, claim_folder(sweep)));
    /* An earlier sweep's summaries would misdescribe the results if this one is killed. */
    if (is_writer(sweep))
        (void)unlink(sweep->page.text);
    TRY(ranks_agree(job->ranks, write_table(sweep)));
    const int width = context_seats(job->context);
    TRY(sweep_queue_run(
        &(struct sweep_queue){job->context, sweep->count, width, obtain_design, receive, watch, sweep}));
    TRY(ranks_agree(job->ranks, write_summaries(sweep)));
    if (sweep->failed == sweep->count)
        return fail(STARCELL_ERR_ARGUMENT, "every design failed, the first one thus: %s",
                    entry_string(json_array_get(sweep->designs, 0), "error"));
    TRY(report_add(report, tally(sweep)));
    return report_add(report, json_pack("{ss so so so si si sO sO}", "status",
                                        sweep->finished < sweep->count ? "interrupted" : "finished", "folder",
                                        report_string(sweep->folder), "table", report_string(sweep->table.text), "map",
                                        report_string(sweep->page.text), "jobs", width, "ranks",
                                        ranks_count(job->ranks), "keys", sweep->keys, "designs", sweep->designs));
}

int command_sweep(const starcell_settings *request, starcell_step_handler *on_step, void *closure,
                  starcell_report *report)
{
    const struct command command = {
        "sweep", OPTIMIZE_OPTIONS | OPTION_BIT(OPTION_VARY) | OPTION_BIT(OPTION_INTO) | OPTION_BIT(OPTION_JOBS),
        run_sweep};
    struct sweep sweep = {.on_step = on_step, .closure = closure};
    const int status = job_run(command, request, &sweep, report);
    if (sweep.has_claim)
        output_close(&sweep.claim);
    json_decref(sweep.keys);
    json_decref(sweep.designs);
    json_decref(sweep.notes);
    return status;
}
