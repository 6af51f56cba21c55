// The boundary between the C host code and the C++ that calls Boost.Compute.
#ifndef SCANBENCH_BOOST_CALL_H
#define SCANBENCH_BOOST_CALL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *type, *op;  // by name
    void *queue, *in, *out; // OpenCL's handles
    uint64_t n;
    uint64_t identity_bits;
    int reduces, exclusive;
} boost_call_t;

typedef enum { BOOST_CALL_DONE, BOOST_CALL_UNKNOWN, BOOST_CALL_FAILED } boost_outcome_t;

// A failure leaves a message. BOOST_CALL_UNKNOWN: it is not compiled for that type and operator.
boost_outcome_t boost_run(const boost_call_t *call, char *message, size_t size);
int boost_library_version(void);

#ifdef __cplusplus
}
#endif

#endif
