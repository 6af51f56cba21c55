// What the Oclgrind plug-in counts. A request is one access of a whole warp.
#ifndef SCANBENCH_SIMULATED_H
#define SCANBENCH_SIMULATED_H

typedef enum {
    SIMULATED_LOCAL_PASSES,
    SIMULATED_BANK_CONFLICTS,
    SIMULATED_LOCAL_REQUESTS,
    SIMULATED_TRANSACTIONS,
    SIMULATED_LEAST_TRANSACTIONS,
    SIMULATED_LOADS, // requests to global memory, as are the next two
    SIMULATED_STORES,
    SIMULATED_REPEATED_LOADS,     // of what the launch had already loaded
    SIMULATED_SPARE_TRANSACTIONS, // beyond the least. This and the next two leave out repeated loads
    SIMULATED_NARROW_REQUESTS,    // what requests lack of 4 bytes a work-item, in whole requests
    SIMULATED_IDLE_REQUESTS,      // what they lack in work-items
    SIMULATED_INSTRUCTIONS,       // of single work-items
    SIMULATED_SLOTS,              // the same, if every work-item were as busy as its group's busiest
    SIMULATED_BARRIERS,           // that warps reach
    SIMULATED_ATOMICS,
    SIMULATED_WORST_CONFLICT, // from here on, the greatest of any launch, and not their sum
    SIMULATED_HOTTEST_ATOMIC,
    SIMULATED_LOCAL_BYTES, // of a work-group
    SIMULATED_COUNT
} simulated_id_t;

#endif
