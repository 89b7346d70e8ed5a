#include "status_line.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    pthread_t clock;
    bool ticks, shown;
    char text[72]; /* with the seconds, it must not wrap on 80 columns */
    double start;
} line = {.lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void draw(void)
{
    (void)fprintf(stderr, "\r%.68s, %.0f s\033[K", line.text, now() - line.start);
    line.shown = true;
}

static void *tick(void *unused)
{
    pthread_mutex_lock(&line.lock);
    while (line.text[0]) {
        if (line.shown)
            draw();
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec++;
        pthread_cond_timedwait(&line.ended, &line.lock, &next);
    }
    pthread_mutex_unlock(&line.lock);
    return unused;
}

void status_line_show(const char *text, double seconds)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    pthread_mutex_lock(&line.lock);
    (void)snprintf(line.text, sizeof line.text, "%s", text);
    line.start = now() - seconds;
    draw();
    pthread_mutex_unlock(&line.lock);
    line.ticks = line.ticks || pthread_create(&line.clock, NULL, tick, NULL) == 0;
}

void status_line_hide(void)
{
    pthread_mutex_lock(&line.lock);
    if (line.shown)
        (void)fputs("\r\033[K", stderr);
    line.shown = false;
    pthread_mutex_unlock(&line.lock);
}

void status_line_restore(void)
{
    pthread_mutex_lock(&line.lock);
    if (line.text[0])
        draw();
    pthread_mutex_unlock(&line.lock);
}

void status_line_end(void)
{
    status_line_hide();
    pthread_mutex_lock(&line.lock);
    line.text[0] = '\0';
    pthread_cond_signal(&line.ended);
    pthread_mutex_unlock(&line.lock);
    if (line.ticks)
        pthread_join(line.clock, NULL);
    line.ticks = false;
}
