#include "io/result/netcdf_lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void netcdf_lock(void)
{
    pthread_mutex_lock(&lock);
}

int netcdf_unlock(int status)
{
    pthread_mutex_unlock(&lock);
    return status;
}
