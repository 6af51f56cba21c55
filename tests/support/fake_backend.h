// A back end that builds anything and runs nothing, for tests that need no device.
#ifndef SCANBENCH_TESTS_FAKE_BACKEND_H
#define SCANBENCH_TESTS_FAKE_BACKEND_H

#include "device/device.h"

typedef struct {
    // What a test may set.
    uint64_t work_group_limit; // of every kernel; 0 is none
    double timer_factor;       // anything but 1 makes the timer lie
    double hold_needed_us;     // a step of the hold takes a nanosecond
    double wait_us;            // how long other processes keep each timing waiting

    // What has happened.
    double now_us;
    unsigned builds, fills, launches;
} fake_t;

extern fake_t fake;
extern const backend_t fake_backend;

// In seconds, for `stopwatch_clock`.
double fake_clock(void);

#endif
