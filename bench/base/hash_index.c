// Open addressing with linear probing. The C library's hsearch cannot grow, and its tsearch is not linear.
#include "hash_index.h"

#include "base.h"
#include <assert.h>
#include <stdlib.h>

size_t hash_index_next(const hash_index_t *index, uint64_t hash, size_t *cursor)
{
    while (index->count > 0) {
        hash_slot_t slot = index->slots[((uint32_t)hash + (*cursor)++) & (index->capacity - 1)];
        if (slot.place == 0)
            break;
        if (slot.hash == (uint32_t)hash)
            return slot.place - 1;
    }
    return NOT_FOUND;
}

static void put(hash_index_t *index, hash_slot_t slot)
{
    size_t at = slot.hash;
    while (index->slots[at & (index->capacity - 1)].place != 0)
        at++;
    index->slots[at & (index->capacity - 1)] = slot;
}

void hash_index_add(hash_index_t *index, uint64_t hash, size_t number)
{
    assert(number < UINT32_MAX);
    if (2 * index->count >= index->capacity) {
        hash_index_t old = *index;
        index->capacity = max_u64(16, 2 * old.capacity);
        index->slots = allocate_zeroed(index->capacity, sizeof *index->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].place != 0)
                put(index, old.slots[i]);
        free(old.slots);
    }
    put(index, (hash_slot_t){(uint32_t)hash, (uint32_t)number + 1});
    index->count++;
}

void hash_index_free(hash_index_t *index)
{
    free(index->slots);
    *index = (hash_index_t){0};
}
