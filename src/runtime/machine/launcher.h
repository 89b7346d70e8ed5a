/* What a parallel launcher tells a process through its environment. */
#ifndef STARCELL_RUNTIME_MACHINE_LAUNCHER_H
#define STARCELL_RUNTIME_MACHINE_LAUNCHER_H

struct launch {
    int copies;           /* processes started; 1 without a launcher, 0 if it does not say */
    const char *variable; /* the one that says so */
};

struct launch launcher_detect(void);

#endif
