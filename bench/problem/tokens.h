// Splits C source into tokens: enough to find functions, calls and stray characters, and no more.
#ifndef SCANBENCH_TOKENS_H
#define SCANBENCH_TOKENS_H

#include "types.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_QUOTED, TOKEN_SIGN, TOKEN_FOREIGN } token_kind_t;

typedef struct {
    token_kind_t kind; // a number is a word; a foreign token is one character beyond ASCII
    const char *start;
    size_t length;
    unsigned line, column; // from 1, in characters
    unsigned directive;    // the number of the # directive that it is part of; else 0
} token_t;

// Leaves out comments. The array ends with a TOKEN_END, and is released with free().
token_t *tokenize(const char *text);

// Whether the token is one of the space-separated words.
bool token_is(const token_t *token, const char *words);
// The bracket that closes this one, or the end.
const token_t *closing_bracket(const token_t *opening);
// The next comma outside brackets, or `end`.
const token_t *next_comma(const token_t *token, const token_t *end);
void copy_token(char *buffer, size_t size, const token_t *token);
bool is_identifier(const char *chars, size_t length);

typedef struct {
    const token_t *first, *end;
} phrase_t;

bool phrase_has(phrase_t phrase, const char *words);
// The width that a declaration's own words give it, as a float or an unsigned type; NULL when they say
// nothing sure.
const type_t *spelled_type(phrase_t declaration);

#endif
