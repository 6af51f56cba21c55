#include "base.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

static text_entry_t *find(const text_map_t *map, const char *key, uint64_t hash)
{
    for (size_t cursor = 0, at; (at = hash_index_next(&map->index, hash, &cursor)) != NOT_FOUND;)
        if (strcmp(map->entries[at]->key, key) == 0)
            return map->entries[at];
    return NULL;
}

const text_entry_t *text_map_find(const text_map_t *map, const char *key)
{
    return find(map, key, hash_bytes(key, strlen(key), 0));
}

text_entry_t *text_map_add(text_map_t *map, const char *key)
{
    size_t length = strlen(key), number = map->index.count;
    uint64_t hash = hash_bytes(key, length, 0);
    text_entry_t *entry = find(map, key, hash);
    if (entry)
        return entry;
    entry = allocate_zeroed(1, sizeof *entry + length + 1);
    entry->key = memcpy(entry + 1, key, length + 1);
    map->entries = grow(map->entries, number, &map->capacity, sizeof(text_entry_t *));
    map->entries[number] = entry;
    hash_index_add(&map->index, hash, number);
    return entry;
}

void text_map_free(text_map_t *map)
{
    for (size_t i = 0; i < map->index.count; i++)
        free(map->entries[i]);
    free(map->entries);
    hash_index_free(&map->index);
    *map = (text_map_t){0};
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
