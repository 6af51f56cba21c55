#include "base.h"
#include "hash_index.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    hash_index_t index;
    text_entry_t **entries;
    size_t capacity;
} store_t;

static text_entry_t *find(const store_t *store, const char *key, uint64_t hash)
{
    for (size_t cursor = 0, at; (at = hash_index_next(&store->index, hash, &cursor)) != NOT_FOUND;)
        if (strcmp(store->entries[at]->key, key) == 0)
            return store->entries[at];
    return NULL;
}

const text_entry_t *text_map_find(const text_map_t *map, const char *key)
{
    return map->root ? find(map->root, key, hash_bytes(key, strlen(key), 0)) : NULL;
}

text_entry_t *text_map_add(text_map_t *map, const char *key)
{
    if (!map->root)
        map->root = allocate_zeroed(1, sizeof(store_t));
    store_t *store = map->root;
    size_t length = strlen(key), number = store->index.count;
    uint64_t hash = hash_bytes(key, length, 0);
    text_entry_t *entry = find(store, key, hash);
    if (entry)
        return entry;
    entry = allocate_zeroed(1, sizeof *entry + length + 1);
    entry->key = memcpy(entry + 1, key, length + 1);
    store->entries = grow(store->entries, number, &store->capacity, sizeof(text_entry_t *));
    store->entries[number] = entry;
    hash_index_add(&store->index, hash, number);
    return entry;
}

void text_map_free(text_map_t *map)
{
    store_t *store = map->root;
    if (!store)
        return;
    for (size_t i = 0; i < store->index.count; i++)
        free(store->entries[i]);
    free(store->entries);
    hash_index_free(&store->index);
    free(store);
    map->root = NULL;
}

const char *intern_text(text_t *text)
{
    static _Thread_local text_map_t names;
    const char *name = text_map_add(&names, text_chars(text))->key;
    text_free(text);
    return name;
}

const char *intern(const char *format, ...)
{
    text_t text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return intern_text(&text);
}
