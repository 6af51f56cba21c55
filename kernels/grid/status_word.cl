// A word that one work-group posts for others of the same launch. Half of it is a piece of what is posted,
// and half is the launch's epoch. A word is read and written whole, so it proves itself: no fence is needed,
// and no reset between launches. Words have 64 bits where the device has such atomics, and otherwise 32, as
// in Decoupled Fallback (Smith, Levien and Owens, 2025).
//
// The words start as zeros and the first epoch is 1. While n stays the same, every launch posts to every word
// that is ever read, so a stale word is of the previous epoch, and the epoch may wrap. The library changes n,
// and so it zeroes the words again before it reuses an epoch.
#include "core/atomics.cl"

#if HAS_ATOMICS_64
typedef atomic_ulong_t status_word_t;
typedef uint piece_t;
#define PIECE_BYTES 4
#define READ_WORD(place) ADD_64(place, 0)
#define WRITE_WORD EXCHANGE_64
#define PTX_WORD ".u64"
#define PTX_REGISTER "l"
#else
typedef uint status_word_t;
typedef ushort piece_t;
#define PIECE_BYTES 2
#define READ_WORD(place) ADD_32(place, 0)
#define WRITE_WORD EXCHANGE_32
#define PTX_WORD ".u32"
#define PTX_REGISTER "r"
#endif

#define PIECE_BITS (8 * PIECE_BYTES)

#if PTX_LEVEL >= 70
#define COHERENT ".relaxed.gpu.global"
#else
#define COHERENT ".volatile.global"
#endif

FUNCTION status_word_t make_word(uint epoch, piece_t piece)
{
    return (status_word_t)epoch << PIECE_BITS | piece;
}

FUNCTION bool has_epoch(status_word_t word, uint epoch)
{
    return (piece_t)(word >> PIECE_BITS) == (piece_t)epoch;
}

FUNCTION status_word_t load_word(GLOBAL status_word_t *place)
{
#if PTX_LEVEL
    status_word_t word;
    asm volatile("ld" COHERENT PTX_WORD " %0, [%1];" : "=" PTX_REGISTER(word) : "l"(place) : "memory");
    return word;
#elif HAS_CPU_BUILTINS // where adding 0 costs a fence
    return __atomic_load_n(place, __ATOMIC_SEQ_CST);
#else
    return READ_WORD(place);
#endif
}

// With PTX they are one access, so `place` must be aligned to both. Each still proves only itself.
FUNCTION void load_two_words(GLOBAL status_word_t *place, status_word_t *words)
{
#if PTX_LEVEL
    asm volatile("ld" COHERENT ".v2" PTX_WORD " {%0, %1}, [%2];"
                 : "=" PTX_REGISTER(words[0]), "=" PTX_REGISTER(words[1])
                 : "l"(place)
                 : "memory");
#else
    words[0] = load_word(place), words[1] = load_word(place + 1);
#endif
}

FUNCTION void post_word(GLOBAL status_word_t *place, status_word_t word)
{
#if PTX_LEVEL
    asm volatile("st" COHERENT PTX_WORD " [%0], %1;" : : "l"(place), PTX_REGISTER(word) : "memory");
#else
    WRITE_WORD(place, word);
#endif
}
