// How a state is stored and moved. The host defines its size, STATE_BYTES.
#include "core/value.cl"

#define FLOAT_SUM (IS_FLOAT && OP_SUM)

// SEEK counts in elements, and a state's size need not divide an offset.
#define SEEK_STATES(name) ((name) = (GLOBAL state_t *)((GLOBAL uchar *)(name) + name##_offset))

typedef char the_host_knows_the_size_of_a_state[sizeof(state_t) == STATE_BYTES ? 1 : -1];

// Shuffles and atomics move 32-bit words, so a state travels as a few of those.
#define STATE_WORDS ((STATE_BYTES + 3) / 4)

typedef union {
    state_t state;
    uint word[STATE_WORDS];
} state_words_t;

FUNCTION state_words_t words_of(state_t state)
{
    state_words_t words;
    words.word[STATE_WORDS - 1] = 0;
    words.state = state;
    return words;
}
