// Building, cleaning, storing and parsing text.
#ifndef SCANBENCH_TEXT_H
#define SCANBENCH_TEXT_H

#include "fault.h"
#include "hash_index.h"
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A growing string; zero-initialise it.
typedef struct {
    char *chars;
    size_t length, capacity;
} text_t;

void text_append(text_t *text, const char *chars, size_t length);
void text_add(text_t *text, const char *chars);
void text_printf(text_t *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(text_t *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
// Appends all that the file holds, from its start. False if a read fails.
bool text_add_file(text_t *text, int descriptor);
void text_clear(text_t *text);
const char *text_chars(const text_t *text);
void text_free(text_t *text);

// Appends `chars` as valid UTF-8 on one line, with nothing that a terminal would act on.
void text_append_printable(text_t *text, const char *chars);

// Appends a space, and the word as a shell takes it.
void text_append_shell_word(text_t *text, const char *word);

// These cut what does not fit.
void copy_text(char *buffer, size_t size, const char *chars);
void append_text(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);

// Removes ASCII and no-break spaces from both ends, in place.
char *trim(char *chars);
// The same for text that need not end at `length`, but will.
char *trim_span(char *chars, size_t length);
void to_lower_case(char *chars);
bool ends_with_any_case(const char *chars, const char *suffix);
// Whether a space-separated list holds the word.
bool has_word(const char *words, const char *word);

typedef struct {
    char chars[40];
} short_text_t;

short_text_t format_bytes(double bytes);
// As --size takes it: "2^20", "2^20+1" or "1000".
short_text_t format_size(uint64_t n);

typedef enum { WHOLE_OK, WHOLE_NOT_A_NUMBER, WHOLE_HAS_FRACTION, WHOLE_TOO_LARGE } whole_result_t;

// Reads "-12", "1e3", "2.50E+1" or "0xff" exactly, with no detour through floating point.
whole_result_t parse_whole(const char *chars, bool *negative, uint64_t *magnitude);
bool parse_count(const char *chars, uint64_t *count);
// Terms such as 1000, 1e6 and 2^20, joined by + and -, that come to at most 2^63.
bool parse_size(const char *text, uint64_t *sum);
bool parse_real(const char *chars, double *value);

typedef struct {
    const char *key;
    size_t value;
} text_entry_t;

// A map from strings to numbers, which owns copies of its keys; zero-initialise it.
typedef struct {
    hash_index_t index;
    text_entry_t **entries;
    size_t capacity;
} text_map_t;

// Adds the key, with a value of 0, if it is new.
text_entry_t *text_map_add(text_map_t *map, const char *key);
const text_entry_t *text_map_find(const text_map_t *map, const char *key);
void text_map_free(text_map_t *map);

// For names, of which there are few: each is kept once, for as long as the thread runs.
const char *intern(const char *format, ...) PRINTF_LIKE(1);
// Frees the text.
const char *intern_text(text_t *text);

#endif
