#include "support.h"

#include "base/base.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void require(bool holds, const char *condition)
{
    if (holds)
        return;
    fprintf(stderr, "does not hold: %s\n", condition);
    abort();
}

const char *as_file(const void *data, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0)
        descriptor = memfd_create("input", 0);
    REQUIRE(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}

char *as_string(const uint8_t *data, size_t size)
{
    return memcpy(allocate_zeroed(size + 1, 1), data, size);
}
