#include "backends.h"

#include <string.h>

const backend_t *const backends[] = {[BACKEND_CUDA] = &cuda_backend, [BACKEND_OPENCL] = &opencl_backend};

void list_devices(device_list_t *list)
{
    memset(list, 0, sizeof *list);
    for (size_t backend = 0; backend < BACKEND_COUNT; backend++) {
        fault_t fault;
        if (backends[backend]->list(list, &fault) != STATUS_OK)
            list->absence[backend] = fault;
    }
    // One back end may know a card's cache where another does not.
    for (device_facts_t *device = list->devices; device < list->devices + list->count; device++)
        for (const device_facts_t *twin = list->devices; twin < device && !device->cache_bytes; twin++)
            if (strcmp(twin->id, device->id) == 0)
                device->cache_bytes = twin->cache_bytes;
}
