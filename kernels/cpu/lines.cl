// Takes a few lines of a panel, with a state for each column, so that compilers vectorize across the columns.
#include "core/accumulator.cl"
#include "cpu/lanes.cl"
#include "cpu/quick_combine.cl"
#include "segmented/bounds.cl"

typedef struct {
    bounds_t bounds;
    ulong length, inner, blocks;
} matrix_t;

typedef struct {
    ulong slab, block, column;
    uint width;
} panel_t;

FUNCTION ulong place_of(matrix_t matrix, panel_t panel, ulong index)
{
    return (panel.slab * matrix.length + index) * matrix.inner + panel.column;
}

// What a scan keeps for each column. Where an operator APPENDS, the value alone goes on as the plain loop
// does.
#if APPENDS
typedef real_t kept_t;
#define KEPT(state) (state).value
#define RESUMED resume
#else
typedef state_t kept_t;
#define KEPT(state) (state)
#define RESUMED(kept) (kept)
#endif

#if HAS_VECTOR_FORM || APPENDS // whose fields are all values
typedef BITS_TYPE word_t;
#else
typedef uint word_t;
#endif
#define WORDS_IN(type) ((sizeof(type) + sizeof(word_t) - 1) / sizeof(word_t))

// A value of a type for each column, held word by word. Compilers vectorize loops over these, but not over
// an array of structures.
#define FOR_COLUMNS(type, name)                                   \
    typedef union {                                               \
        type value;                                               \
        word_t word[WORDS_IN(type)];                              \
    } name##_words_t;                                             \
    typedef struct {                                              \
        word_t word[WORDS_IN(type)][WIDTH];                       \
    } name##_t;                                                   \
    FUNCTION type name##_at(const name##_t *lanes, uint i)        \
    {                                                             \
        name##_words_t words;                                     \
        UNROLL_ALL                                                \
        for (uint k = 0; k < WORDS_IN(type); k++)                 \
            words.word[k] = lanes->word[k][i];                    \
        return words.value;                                       \
    }                                                             \
    FUNCTION void set_##name(name##_t *lanes, uint i, type value) \
    {                                                             \
        name##_words_t words = {.word = {0}};                     \
        words.value = value;                                      \
        UNROLL_ALL                                                \
        for (uint k = 0; k < WORDS_IN(type); k++)                 \
            lanes->word[k][i] = words.word[k];                    \
    }

FOR_COLUMNS(draft_t, drafts)
FOR_COLUMNS(kept_t, kepts)

// A run of lines on its way down a panel.
typedef struct {
    drafts_t running;
    kepts_t scanned;
} run_t;

// A column's state stays in registers for so many lines. More would contend for one set of the cache.
#define LINES_AT_ONCE 4
// A function is optimized before it is inlined, and only a loop of a fixed count is unrolled then.
#define FOR_EACH_LINE(k, count)             \
    UNROLL_ALL                              \
    for (int k = 0; k < LINES_AT_ONCE; k++) \
        if (k < (count))

// Several short lines at once are not read in order, which the hardware's prefetcher cannot follow.
FUNCTION void prefetch_short_lines(inputs_t in, matrix_t matrix, panel_t panel, ulong line)
{
#if HAS_CPU_BUILTINS
    enum { SHORT_BYTES = 2048, BYTES_AHEAD = 8192 };
    ulong bytes = stored_place(matrix.bounds, matrix.inner) * IN_BYTES;
    size_t start = (size_t)(in.values + stored_place(matrix.bounds,
                                                     place_of(matrix, panel, MIRROR(line, matrix.length))));
    for (uint byte = 0; bytes < SHORT_BYTES && byte < LINES_AT_ONCE * bytes; byte += 64)
        __builtin_prefetch((const void *)(start + DIRECTION * (BYTES_AHEAD + byte)), 0, 2);
#endif
}

#if (OP_ARGMIN || OP_ARGMAX) && IN_BYTES < 8
// The direction settles a tie, but for the identity's. Comparing indices would widen every lane to 8 bytes.
FUNCTION state_t append_line(state_t run, item_t item, long index)
{
    state_t next = lift_item(item, index);
    bool wins = REVERSE ? next.rank >= run.rank : (next.rank > run.rank) | ((int)run.high < 0);
    state_t best = {max(next.rank, run.rank), wins ? next.low : run.low, wins ? next.high : run.high};
    return best;
}

#define draft_line append_line
#elif SKIPS_NANS
FUNCTION state_t append_line(state_t run, item_t item, long index)
{
    state_t next = lift_item(item, index);
    return QUICK_COMBINE(run, next);
}

#define draft_line append_line
#else
#define append_line append_item
#define draft_line draft_item
#endif

// These two take `count` lines, which is known when they are compiled.
FUNCTION void total_lines(inputs_t in, matrix_t matrix, panel_t panel, ulong line, uint count, run_t *run)
{
    long index = (long)MIRROR(line, matrix.length),
         stride = DIRECTION * (long)stored_place(matrix.bounds, matrix.inner);
    in = inputs_from(in, stored_place(matrix.bounds, place_of(matrix, panel, index)));
    FOR_EACH_LANE (i, panel.width) {
        draft_t running = drafts_at(&run->running, i);
        FOR_EACH_LINE (k, count)
            running = draft_line(running, item_at(in, k * stride + i), index + DIRECTION * k);
        set_drafts(&run->running, i, running);
    }
}

FUNCTION void scan_lines(inputs_t in, GLOBAL out_t *out, matrix_t matrix, panel_t panel, ulong line,
                         uint count, const accumulator_t *carries, const accumulator_t *sums, run_t *run)
{
    long index = (long)MIRROR(line, matrix.length),
         stride = DIRECTION * (long)stored_place(matrix.bounds, matrix.inner);
    in = inputs_from(in, stored_place(matrix.bounds, place_of(matrix, panel, index)));
    out += place_of(matrix, panel, index);
    FOR_EACH_LANE (i, panel.width) {
        state_t before = RESUMED(kepts_at(&run->scanned, i));
#if FLOAT_SUM
        state_t running = drafts_at(&run->running, i), carry = carries[i].total, sum = sums[i].total;
#endif
        FOR_EACH_LINE (k, count) {
#if FLOAT_SUM
            running = append_line(running, item_at(in, k * stride + i), 0);
            state_t after = carry + (sum + running);
#else
            state_t after = append_line(before, item_at(in, k * stride + i), index + DIRECTION * k);
#endif
            out[DIRECTION * k * (long)matrix.inner + i] = finish(INCLUSIVE ? after : before);
            before = after;
        }
#if FLOAT_SUM
        set_drafts(&run->running, i, running);
#endif
        set_kepts(&run->scanned, i, KEPT(before));
    }
}
