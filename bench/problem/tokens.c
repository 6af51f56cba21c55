#include "tokens.h"

#include "base/base.h"
#include <ctype.h>
#include <string.h>

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

// The length of the comment, space or line continuation that the text starts with.
static size_t measure_blank(const char *text)
{
    if (strncmp(text, "//", 2) == 0)
        return strcspn(text, "\n");
    if (strncmp(text, "/*", 2) == 0) {
        const char *end = strstr(text + 2, "*/");
        return end ? (size_t)(end - text) + 2 : strlen(text);
    }
    return strncmp(text, "\\\n", 2) == 0 ? 2 : isspace((unsigned char)*text) != 0;
}

static token_kind_t measure_token(const char *text, size_t *length)
{
    *length = 1;
    if (is_word_character(*text)) {
        while (is_word_character(text[*length]))
            ++*length;
        return TOKEN_WORD;
    }
    if (*text == '"' || *text == '\'') {
        while (text[*length] && text[*length] != *text && text[*length] != '\n')
            *length += text[*length] == '\\' && text[*length + 1] ? 2 : 1;
        *length += text[*length] == *text;
        return TOKEN_QUOTED;
    }
    if (!(*text & 0x80))
        return TOKEN_SIGN;
    while (!continues_character(*text) && continues_character(text[*length]) && *length < 4)
        ++*length;
    return TOKEN_FOREIGN;
}

token_t *tokenize(const char *text)
{
    token_t *tokens = NULL, at = {.line = 1, .column = 1};
    size_t count = 0, capacity = 0;
    for (unsigned directives = 0;;) {
        tokens = grow(tokens, count, &capacity, sizeof *tokens);
        at.start = text;
        if (!*text) {
            tokens[count] = (token_t){.kind = TOKEN_END, .start = text, .line = at.line};
            return tokens;
        }
        at.length = measure_blank(text);
        if (*text == '\n')
            at.directive = 0;
        if (*text == '#' && !at.directive)
            at.directive = ++directives;
        if (at.length == 0) {
            at.kind = measure_token(text, &at.length);
            tokens[count++] = at;
        }
        for (; text < at.start + at.length; text++) {
            at.line += *text == '\n';
            at.column = *text == '\n' ? 1 : at.column + (text == at.start || !continues_character(*text));
        }
    }
}

bool token_is(const token_t *token, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (length == token->length && strncmp(words, token->start, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

const token_t *closing_bracket(const token_t *opening)
{
    const token_t *token = opening;
    for (int depth = 0; token->kind != TOKEN_END; token++) {
        if (token->directive == opening->directive)
            depth += token_is(token, "( [ {") - token_is(token, ") ] }");
        if (depth == 0)
            break;
    }
    return token;
}

const token_t *next_comma(const token_t *token, const token_t *end)
{
    while (token < end && !token_is(token, ","))
        token = token_is(token, "( [ {") ? closing_bracket(token) + 1 : token + 1;
    return token < end ? token : end;
}

void copy_token(char *buffer, size_t size, const token_t *token)
{
    copy_text(buffer, min_u64(size, token->length + 1), token->start);
}

bool is_identifier(const char *chars, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!is_word_character(chars[i]))
            return false;
    return length > 0 && !isdigit((unsigned char)*chars);
}

bool phrase_has(phrase_t phrase, const char *words)
{
    for (const token_t *token = phrase.first; token < phrase.end; token++)
        if (token_is(token, words))
            return true;
    return false;
}

const type_t *spelled_type(phrase_t declaration)
{
    static const struct {
        const char *words;
        type_id_t type;
    } spellings[] = {{"float", TYPE_F32},
                     {"double", TYPE_F64},
                     {"char uchar uint8_t", TYPE_U8},
                     {"short ushort uint16_t", TYPE_U16},
                     {"long ulong size_t int64_t uint64_t", TYPE_U64},
                     {"int uint unsigned int32_t uint32_t", TYPE_U32}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (phrase_has(declaration, spellings[i].words))
            return &types[spellings[i].type];
    return NULL;
}
