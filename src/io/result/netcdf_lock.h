/* netCDF-C is not thread-safe, even for different files, so every call of it that names a file holds one lock. */
#ifndef STARCELL_IO_RESULT_NETCDF_LOCK_H
#define STARCELL_IO_RESULT_NETCDF_LOCK_H

/* Makes `call` under the lock, and yields its status. It must not take the lock again. */
#define LOCKED(call) (netcdf_lock(), netcdf_unlock(call))

void netcdf_lock(void);
/* Returns `status`. */
int netcdf_unlock(int status);

#endif
