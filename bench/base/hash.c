#include "base.h"

#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    const char *next = bytes;
    uint64_t hash = random_at(seed, size);
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = (((hash << 23) | (hash >> 41)) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    word = 0;
    memcpy(&word, next, size);
    return random_at(hash, word);
}
