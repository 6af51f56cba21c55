#include "backends.h"

#include "base/text.h"
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

device_facts_t *add_device(device_list_t *list, backend_id_t backend, unsigned index)
{
    if (list->count == MAX_DEVICES)
        return NULL;
    list->devices[list->count] = (device_facts_t){.backend = backend, .index = index};
    return &list->devices[list->count++];
}

// In the form that nvidia-smi -L prints and NVML accepts.
void set_id_from_uuid(device_facts_t *facts, const unsigned char uuid[16])
{
    copy_text(facts->id, sizeof facts->id, "GPU");
    for (int i = 0; i < 16; i++) {
        bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        append_text(facts->id, sizeof facts->id, "%s%02x", starts_group ? "-" : "", uuid[i]);
    }
}

bool load_symbol(void *library, const char *name, void *function_pointer)
{
    void *address = dlsym(library, name);
    memcpy(function_pointer, &address, sizeof address);
    return address != NULL;
}

status_t refuse_build(const char *log, fault_t *fault)
{
    if (strstr(log, "uses too much shared data"))
        return FAIL(fault, STATUS_LIMIT, "declares more local memory than the device allows");
    return FAIL(fault, STATUS_FAILED, "%s", log);
}

bool reads_other_files(const char *source)
{
    for (const char *sign = source; (sign = strchr(sign, '#')); sign++)
        if (strncmp(sign + 1 + strspn(sign + 1, " \t"), "include", 7) == 0)
            return true;
    return strstr(source, "__has_include") != NULL;
}

status_t load_library(const char *name, const char *folder, const symbol_t *symbols, fault_t *fault)
{
    char path[PATH_MAX];
    void *library = dlopen(name, RTLD_NOW);
    if (!library && !folder)
        return FAIL(fault, STATUS_UNAVAILABLE, "no NVIDIA driver was found (%s)", dlerror());
    if (!library && snprintf(path, sizeof path, "%s/%s", folder, name) > 0)
        library = dlopen(path, RTLD_NOW);
    if (!library)
        return FAIL(fault, STATUS_UNAVAILABLE,
                    "the CUDA toolkit's %s was not found; add its folder to LD_LIBRARY_PATH", name);
    for (; symbols->name; symbols++)
        if (!load_symbol(library, symbols->name, symbols->function_pointer))
            return FAIL(fault, STATUS_UNAVAILABLE, "%s is too old: it lacks %s", name, symbols->name);
    return STATUS_OK;
}

status_t load_once(status_t (*load)(fault_t *fault), bool *loaded, fault_t *fault)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    status_t status = *loaded ? STATUS_OK : load(fault);
    *loaded = status == STATUS_OK;
    pthread_mutex_unlock(&lock);
    return status;
}
