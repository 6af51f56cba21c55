// How functions fail: they return a status and leave a message for the user in a fault_t.
#ifndef SCANBENCH_FAULT_H
#define SCANBENCH_FAULT_H

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum {
    STATUS_OK,
    STATUS_USAGE,       // a bad option or file
    STATUS_UNAVAILABLE, // no such device, library or program
    STATUS_LIMIT,       // the case is beyond the device or the algorithm
    STATUS_WRONG,       // the result differs from the reference
    STATUS_FAILED,      // the case did not build or could not be timed
    STATUS_DEVICE,      // the runtime reported an error, and the device may be lost
    STATUS_TIMEOUT,
    STATUS_INTERRUPTED,
} status_t;

enum { FAULT_MESSAGE_SIZE = 4096 };

// The first line stands alone. Any others give detail, such as a compiler's log.
typedef struct {
    char message[FAULT_MESSAGE_SIZE];
} fault_t;

// The arguments may include fault->message itself, to put context in front of it.
void fault_describe(fault_t *fault, const char *format, ...) PRINTF_LIKE(2);

#define FAIL(fault, status, ...) (fault_describe(fault, __VA_ARGS__), (status_t)(status))

#define TRY(call)                \
    do {                         \
        status_t tried = (call); \
        if (tried != STATUS_OK)  \
            return tried;        \
    } while (0)

#endif
