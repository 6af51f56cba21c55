// Digests an array on the device, at the speed of its memory.
#ifndef SCANBENCH_DIGEST_H
#define SCANBENCH_DIGEST_H

#include "device_context.h"

typedef struct {
    device_context_t *dc;
    command_t command;
    arena_t sums;
} digester_t;

// After a failure the digester must still be closed.
status_t digester_open(digester_t *digester, device_context_t *dc, fault_t *fault);
void digester_close(digester_t *digester);

// Equal for the same bytes at the same place.
status_t digest_region(digester_t *digester, region_t region, uint32_t *digest, fault_t *fault);

#endif
