#include "commands/sweep_queue.h"

#include "base/c_locale.h"
#include "base/text.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Between two rounds, unless some work ends sooner. Ranks learn of each other's needs only in a round. */
enum { NANOSECONDS_ALONE = 100000000, NANOSECONDS_AMONG_RANKS = 10000000, NANOSECONDS_PER_SECOND = 1000000000 };
enum { STACK_BYTES = 8 << 20 };

struct seat {
    struct dispatcher *dispatcher;
    enum { SEAT_FREE, SEAT_BUSY, SEAT_DONE, SEAT_WAITING } state; /* a guest that gave way waits in its seat */
    pthread_t thread;
    struct guest guest;
    json_t *outcome;
};

/* What a rank tells the others in a round. All are doubles, for ranks_add. */
struct tidings {
    double vacancies, occupied, news_bytes, stops;
};

struct dispatcher {
    const struct sweep_queue *queue;
    struct ranks *ranks;
    pthread_mutex_t lock; /* guards the seats' states */
    pthread_cond_t work_ended;
    struct seat *seats;
    struct tidings *tidings; /* by rank */
    int width, begun;        /* the second counts the work of all ranks */
    bool asks_to_stop;
    atomic_bool stops;
};

static void set_state(struct seat *seat, int state)
{
    pthread_mutex_lock(&seat->dispatcher->lock);
    seat->state = state;
    pthread_cond_signal(&seat->dispatcher->work_ended);
    pthread_mutex_unlock(&seat->dispatcher->lock);
}

static void *work_in_seat(void *closure)
{
    USE_C_LOCALE();
    struct seat *seat = closure;
    const struct sweep_queue *queue = seat->dispatcher->queue;
    seat->outcome = queue->work(&seat->guest, &seat->dispatcher->stops, queue->closure);
    set_state(seat, SEAT_DONE);
    return NULL;
}

static int begin_work(struct dispatcher *dispatcher, struct seat *seat, int number)
{
    seat->guest = (struct guest){.host = dispatcher->queue->host,
                                 .number = number,
                                 .seat = (int)(seat - dispatcher->seats),
                                 .seats = dispatcher->width};
    set_state(seat, SEAT_BUSY);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int code = pthread_create(&seat->thread, &attributes, work_in_seat, seat);
    pthread_attr_destroy(&attributes);
    if (code == 0)
        return STARCELL_OK;
    set_state(seat, SEAT_FREE);
    return fail(STARCELL_ERR_RUNTIME, "cannot start a thread for design %d: %s; lower --jobs", number, strerror(code));
}

/* The caller holds the lock. */
static struct seat *first_seat(const struct dispatcher *dispatcher, unsigned state)
{
    for (struct seat *seat = dispatcher->seats; seat < dispatcher->seats + dispatcher->queue->width; seat++)
        if (seat->state == state)
            return seat;
    return NULL;
}

/* NULL if there is none. */
static struct seat *find_seat(struct dispatcher *dispatcher, unsigned state)
{
    pthread_mutex_lock(&dispatcher->lock);
    struct seat *seat = first_seat(dispatcher, state);
    pthread_mutex_unlock(&dispatcher->lock);
    return seat;
}

static int count_occupied(struct dispatcher *dispatcher)
{
    int count = 0;
    pthread_mutex_lock(&dispatcher->lock);
    for (int s = 0; s < dispatcher->queue->width; s++)
        count += dispatcher->seats[s].state == SEAT_BUSY || dispatcher->seats[s].state == SEAT_DONE;
    pthread_mutex_unlock(&dispatcher->lock);
    return count;
}

static void await_round(struct dispatcher *dispatcher)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += ranks_count(dispatcher->ranks) > 1 ? NANOSECONDS_AMONG_RANKS : NANOSECONDS_ALONE;
    until.tv_sec += until.tv_nsec / NANOSECONDS_PER_SECOND;
    until.tv_nsec %= NANOSECONDS_PER_SECOND;
    pthread_mutex_lock(&dispatcher->lock);
    if (!first_seat(dispatcher, SEAT_DONE))
        pthread_cond_clockwait(&dispatcher->work_ended, &dispatcher->lock, CLOCK_MONOTONIC, &until);
    pthread_mutex_unlock(&dispatcher->lock);
}

/* Memory did not hold so many at a time, so from then on there are fewer. */
static void put_back(struct dispatcher *dispatcher, struct seat *seat)
{
    json_decref(seat->outcome);
    set_state(seat, SEAT_WAITING);
    const int others = (int)fmin(count_occupied(dispatcher), seat->guest.seats - 1);
    dispatcher->width = others > 1 ? others : 1;
}

static int collect_outcomes(struct dispatcher *dispatcher, json_t *news)
{
    for (struct seat *seat = NULL; (seat = find_seat(dispatcher, SEAT_DONE));) {
        pthread_join(seat->thread, NULL);
        if (seat->guest.gave_way) {
            put_back(dispatcher, seat);
            continue;
        }
        set_state(seat, SEAT_FREE);
        if (json_array_append_new(news, seat->outcome) != 0)
            return fail_memory();
    }
    for (struct seat *seat = NULL; !dispatcher->stops && count_occupied(dispatcher) < dispatcher->width &&
                                   (seat = find_seat(dispatcher, SEAT_WAITING));)
        TRY(begin_work(dispatcher, seat, seat->guest.number));
    return STARCELL_OK;
}

static int deliver(const struct sweep_queue *queue, const json_t *news)
{
    if (!news)
        return fail_memory();
    for (size_t i = 0; i < json_array_size(news); i++)
        TRY(queue->receive(json_array_get(news, i), queue->closure));
    return STARCELL_OK;
}

/* `own` is this rank's text. */
static int spread_news(const struct dispatcher *dispatcher, int from, char *own)
{
    const size_t size = (size_t)dispatcher->tidings[from].news_bytes;
    char *text = from == ranks_self(dispatcher->ranks) ? own : malloc(size);
    int status = ranks_agree(dispatcher->ranks, text ? STARCELL_OK : fail_memory());
    if (status == STARCELL_OK) {
        ranks_broadcast_from(dispatcher->ranks, from, text, size);
        json_t *news = IN_CALLERS_LOCALE(json_loadb(text, size, 0, NULL));
        status = ranks_agree(dispatcher->ranks, deliver(dispatcher->queue, news));
        json_decref(news);
    }
    if (text != own)
        free(text);
    return status;
}

/* Afterwards every rank knows the tidings and the outcomes of all. */
static int exchange(struct dispatcher *dispatcher)
{
    const int ranks = ranks_count(dispatcher->ranks);
    json_t *news = json_array();
    int status = news ? collect_outcomes(dispatcher, news) : fail_memory();
    char *text = json_array_size(news) > 0 ? IN_CALLERS_LOCALE(json_dumps(news, JSON_COMPACT)) : NULL;
    status = ranks_agree(dispatcher->ranks, !text && json_array_size(news) > 0 ? fail_memory() : status);
    json_decref(news);
    const int occupied = count_occupied(dispatcher);
    memset(dispatcher->tidings, 0, (size_t)ranks * sizeof *dispatcher->tidings);
    dispatcher->tidings[ranks_self(dispatcher->ranks)] = (struct tidings){
        dispatcher->width - occupied, occupied, text ? (double)strlen(text) : 0, dispatcher->asks_to_stop};
    ranks_add(dispatcher->ranks, (double *)dispatcher->tidings, ranks * (int)(sizeof(struct tidings) / sizeof(double)));
    for (int rank = 0; rank < ranks && status == STARCELL_OK; rank++)
        if (dispatcher->tidings[rank].news_bytes > 0)
            status = spread_news(dispatcher, rank, text);
    free(text);
    return status;
}

/* One to each rank in turn, so that a short sweep uses them all. */
static int hand_out(struct dispatcher *dispatcher, int *running)
{
    int status = STARCELL_OK;
    for (int before = -1; before < dispatcher->begun && !dispatcher->stops;) {
        before = dispatcher->begun;
        for (int rank = 0; rank < ranks_count(dispatcher->ranks) && dispatcher->begun < dispatcher->queue->count;
             rank++) {
            if (dispatcher->tidings[rank].vacancies-- <= 0)
                continue;
            ++*running;
            dispatcher->begun++;
            if (rank == ranks_self(dispatcher->ranks) && status == STARCELL_OK)
                status = begin_work(dispatcher, find_seat(dispatcher, SEAT_FREE), dispatcher->begun);
        }
    }
    return status;
}

static int dispatch(struct dispatcher *dispatcher)
{
    const struct sweep_queue *queue = dispatcher->queue;
    for (;; await_round(dispatcher)) {
        TRY(exchange(dispatcher));
        int running = 0;
        for (int rank = 0; rank < ranks_count(dispatcher->ranks); rank++) {
            running += (int)dispatcher->tidings[rank].occupied;
            dispatcher->stops = dispatcher->stops || dispatcher->tidings[rank].stops > 0;
        }
        const int status = hand_out(dispatcher, &running);
        TRY(ranks_agree(dispatcher->ranks, status == STARCELL_OK
                                               ? queue->watch(running, &dispatcher->asks_to_stop, queue->closure)
                                               : status));
        if (running == 0)
            return STARCELL_OK;
    }
}

/* After a failure, some may still be at work. */
static void dismiss_guests(struct dispatcher *dispatcher)
{
    dispatcher->stops = true;
    for (struct seat *seat = NULL;
         (seat = find_seat(dispatcher, SEAT_BUSY)) || (seat = find_seat(dispatcher, SEAT_DONE));) {
        pthread_join(seat->thread, NULL);
        json_decref(seat->outcome);
        set_state(seat, SEAT_FREE);
    }
}

int sweep_queue_run(const struct sweep_queue *queue)
{
    struct ranks *ranks = context_ranks(queue->host);
    struct dispatcher dispatcher = {.queue = queue,
                                    .ranks = ranks,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .work_ended = PTHREAD_COND_INITIALIZER,
                                    .seats = calloc((size_t)queue->width, sizeof(struct seat)),
                                    .tidings = calloc((size_t)ranks_count(ranks), sizeof(struct tidings)),
                                    .width = queue->width};
    int status = ranks_agree(ranks, dispatcher.seats && dispatcher.tidings ? STARCELL_OK : fail_memory());
    if (status == STARCELL_OK && dispatcher.seats && dispatcher.tidings) {
        for (int s = 0; s < queue->width; s++)
            dispatcher.seats[s].dispatcher = &dispatcher;
        status = dispatch(&dispatcher);
        dismiss_guests(&dispatcher);
    }
    free(dispatcher.tidings);
    free(dispatcher.seats);
    return status;
}
