// Keeps compiled code under the user's cache folder. Any number of threads and processes may share it, and
// whatever goes wrong with it only makes an entry missing.
#ifndef SCANBENCH_CACHE_H
#define SCANBENCH_CACHE_H

#include "text.h"

// The key is a text that holds all that the bytes depend on. `bytes` must be empty, and stays so on a miss.
bool cache_read(const char *key, text_t *bytes);
void cache_write(const char *key, const void *bytes, size_t size);

// Removes the entries that were used longest ago, until the rest fit. Writing does this now and then.
void cache_trim(uint64_t most_bytes);

#endif
