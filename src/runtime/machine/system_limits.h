/* What the system and the process's control groups allow. Unlimited is INFINITY. */
#ifndef STARCELL_RUNTIME_MACHINE_SYSTEM_LIMITS_H
#define STARCELL_RUNTIME_MACHINE_SYSTEM_LIMITS_H

/* `root` is "" except in tests, which lay out their own /proc and /sys below it. */

/* The CPU quota, in cores. */
double limit_on_cores(const char *root);
/* The memory that can still be had without swapping, for all processes of the job on this machine. */
double limit_on_memory(const char *root);
/* What `ulimit -v` leaves this process. */
double limit_on_address_space(void);

#endif
