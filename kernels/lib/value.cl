// The types and the operator. A kernel loads an in_t, combines states, and stores an out_t:
//
//   identity()               the state of no elements
//   lift(value, index)       the state of one
//   combine(earlier, later)  always associative (up to rounding), and commutative only if COMMUTATIVE
//   finish(state)            the output
//
// The host defines IN_TYPE, IN_BITS_TYPE (the unsigned integer of the same width) and IN_BYTES, the same
// for OUT, and SAME_TYPES, STATE_BYTES and COMMUTATIVE.
#include "lib/portability.cl"

typedef IN_TYPE in_t;
typedef OUT_TYPE out_t;

#define OPERATOR FUNCTION
#include "lib/operator.cl"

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
