// Finds the elements of someone else's array by hash, in constant time. It holds no keys, so it costs 16 to
// 32 bytes an element whatever they are.
#ifndef SCANBENCH_HASH_INDEX_H
#define SCANBENCH_HASH_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NOT_FOUND SIZE_MAX

typedef struct {
    uint32_t hash, place; // the element's number plus 1; 0 in a free slot
} hash_slot_t;

// Zero-initialise it.
typedef struct {
    hash_slot_t *slots;
    size_t count, capacity;
} hash_index_t;

// Steps through the numbers that were added with this hash, and now and then another: the caller compares.
// `*cursor` starts as 0. Returns NOT_FOUND after the last.
size_t hash_index_next(const hash_index_t *index, uint64_t hash, size_t *cursor);
void hash_index_add(hash_index_t *index, uint64_t hash, size_t number);
void hash_index_free(hash_index_t *index);

#endif
