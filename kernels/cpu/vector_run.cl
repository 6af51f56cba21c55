// The whole vectors of one run of a scan, however many segments start among them.
#include "cpu/chain.cl"
#include "cpu/field_memory.cl"

#define RUN_VECTORS (CHUNK_RUN / 16)

typedef union {
    ulong words[CHUNK_RUN / 64];
    ushort of_vector[RUN_VECTORS];
} heads_t;

typedef struct {
    inputs_t in; // of the row that was loaded last
    GLOBAL out_t *out;
    ulong place, bytes_ahead;
    uint count;
    bool in_place;
    const heads_t *heads; // if there are any
    long gap;
    VALUE_TYPE last_output;
} vector_run_t;

// The head flags of up to 64 places. Moves `segment` on to where the last of them lies. Taking many at once
// leaves few branches for a predictor to miss.
FUNCTION ulong find_heads(bounds_t bounds, ulong place, ulong end, segment_t *segment)
{
    ulong heads = 0;
#if KEYED // No operator with vectors needs more of a run of keys than its end.
    if (segment->places.end < end) {
        heads = tails_from(bounds, place, 64) << 1 | (segment->places.end == place);
        heads &= ~0UL >> (64 - (end - place));
        segment->places.end = end_of_run(bounds, end - 1);
    }
#else
    for (; segment->places.end < end; *segment = next_segment(bounds, *segment))
        heads |= 1UL << (segment->places.end - place);
#endif
    return heads;
}

FUNCTION uint heads_of(const vector_run_t *run, uint i)
{
    return run->heads ? run->heads->of_vector[i] : 0;
}

// Loads vector number i, after those before it. With a pitch, each row's lanes come from past its gap.
FUNCTION items_t load_next(vector_run_t *run, uint i)
{
    ulong place = run->place + 16 * i;
    items_t items = load_items(run->in, place, run->bytes_ahead);
#if PITCHED
    for (uint heads = heads_of(run, i); heads; heads &= heads - 1) {
        run->in = inputs_from(run->in, run->gap);
        items_t later = load_items(run->in, place, run->bytes_ahead);
        items.values = before_heads(heads, items.values, later.values);
        items.gates = before_heads(heads, items.gates, later.gates);
    }
#endif
    return items;
}

// Stores vector number i, after those before it. `none` is what an exclusive scan has at a head.
FUNCTION void store_next(vector_run_t *run, uint i, field_t inclusive, VALUE_TYPE none)
{
#if INCLUSIVE
    field_t outputs = inclusive;
#else
    field_t outputs = shift_field(inclusive, run->last_output, none, heads_of(run, i));
#endif
    store_field(run->out, run->place + 16 * i, outputs, run->in_place);
    run->last_output = inclusive.sf;
}
