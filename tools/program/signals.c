#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

/* Batch systems warn of a limit with SIGUSR1, SIGUSR2 or SIGXCPU. */
static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};
static atomic_long first_request; /* in milliseconds; 0 before it */

static void on_signal(int number)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const long now = 1 + time.tv_sec * 1000 + time.tv_nsec / 1000000;
    long first = 0;
    /* Launchers and `timeout` may deliver one signal twice, which is no impatience. */
    if (!atomic_compare_exchange_strong(&first_request, &first, now) && number == SIGINT && now - first > 1000) {
        (void)signal(SIGINT, SIG_DFL);
        (void)raise(SIGINT);
    }
}

static void set_handler(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    struct sigaction hangup;
    const bool under_nohup = sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;
    for (size_t i = 0; i < sizeof stop_signals / sizeof stop_signals[0]; i++)
        if (stop_signals[i] != SIGHUP || !under_nohup)
            sigaction(stop_signals[i], &action, NULL);
}

void signals_catch(void)
{
    set_handler(on_signal);
}

void signals_release(void)
{
    set_handler(SIG_DFL);
}

bool signals_ask_to_stop(void)
{
    return atomic_load(&first_request) != 0;
}
