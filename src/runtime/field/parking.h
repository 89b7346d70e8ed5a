/* Device fields that wait on the host while others use their room. Calls that take fields are collective. */
#ifndef STARCELL_RUNTIME_FIELD_PARKING_H
#define STARCELL_RUNTIME_FIELD_PARKING_H

#include "runtime/field/field.h"

/* Waits for all tasks, moves the values to the host and frees their place on the device. The field keeps that host
 * memory until it is destroyed. A parked field may only be unparked or destroyed. */
int field_park(struct field *field);
int field_unpark(struct field *field);

/* Unparks the fields whose bits are set in `wanted`. The others are parked until at most `room` are on the device. */
int fields_make_resident(struct field *const fields[], int count, unsigned wanted, int room);

/* Bytes of the memory in which device fields live. Booked room counts as used though nothing is allocated, so that no
 * check of memory gives it away. A negative amount gives it up. */
double device_room_in_use(const struct context *context);
void device_room_book(struct context *context, double bytes);

#endif
