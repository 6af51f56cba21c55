// A run is consecutive elements of one segment, which lie in local memory and fall to one work-item. It has
// no flags to test, so an element costs little more than its load and its operation.
//
// A run is taken in batches, whose loads are in flight together. Along a row they are packs, of which the
// first and the last may be partly another run's. Otherwise the last few have 4, 2 and 1 elements, so that a
// short run needs no loop. The host defines SKEWED if gates or outputs lie otherwise in their packs.
#include "core/pack.cl"
#include "segmented/bounds.cl"

#define BATCH_BITS (IN_BYTES == 8 ? 2 : 3)
#define MOST_IN_BATCH 16 // that are loaded as items

// It begins at its first element in the order of the scan. Its places and steps are bytes in the tile, since
// CUDA loses track of which memory a moving pointer is in.
typedef struct {
    LOCAL uchar *tile;
    long index;
    uint values AND_GATES(gates), outputs;
    int step, output_step;
    uint stride; // by which the index goes on
    uint phase;  // the elements before it in its pack
    uint count;
#if !TAKES_GATES
    uint spare; // with padding, NVIDIA's OpenCL would keep a run in memory
#endif
} run_t;

// What is left of a run after so many elements. The caller sets its count and its phase.
FUNCTION run_t run_after(run_t run, int count)
{
    run.values += count * run.step;
#if TAKES_GATES
    run.gates += count * run.step;
#endif
    run.outputs += count * run.output_step;
    run.index += DIRECTION * count * run.stride;
    return run;
}

// The same lines of a later column, to be read.
FUNCTION run_t run_beside(run_t run, uint columns)
{
    run.values += columns * IN_BYTES;
#if TAKES_GATES
    run.gates += columns * IN_BYTES;
#endif
    return run;
}

// Outputs may lie over inputs, so both go by their bits, which a compiler must then keep in order.
FUNCTION in_t local_input(uint first, run_t run, uint i)
{
    element_t element;
    element.in_bits = *(LOCAL const IN_BITS_TYPE *)(run.tile + (int)first + (int)i * run.step);
    return element.in;
}

FUNCTION item_t run_item(run_t run, uint i)
{
    item_t item = {local_input(run.values, run, i) AND_GATES(local_input(run.gates, run, i))};
    return item;
}

// With no room of their own, outputs replace the values.
FUNCTION LOCAL uchar *output_place(run_t run, uint i)
{
    return run.tile + (int)(OUT_ROOM ? run.outputs : run.values) +
           (int)i * (OUT_ROOM ? run.output_step : run.step);
}

FUNCTION void write_output(run_t run, uint i, out_t output)
{
    *(LOCAL OUT_BITS_TYPE *)output_place(run, i) = bits_of_output(output);
}

// The pack that starts with element `i`.
FUNCTION pack_t local_pack(uint first, run_t run, uint i)
{
    pack_t pack = blank_pack();
    READ_PACK(pack, LOCAL const,
              run.tile + (int)first + ((int)i * run.step - (int)MIRROR(0, PACK) * IN_BYTES), PACK * IN_BYTES);
    return pack;
}

// All but the bits of `taken` are known to the compiler.
typedef struct {
    uint count, is_pack;
    taken_t taken;
    uint loads_all; // as a pack does, which takes fewer instructions
} batch_t;

FUNCTION void load_batch(run_t run, batch_t batch, item_t *items)
{
    pack_t values = blank_pack() AND_GATES(gates = blank_pack());
    UNROLL_ALL
    for (uint i = 0; i < batch.count; i++) {
        if (batch.is_pack && i % PACK == 0)
            values = local_pack(run.values, run, i) AND_GATES(gates = local_pack(run.gates, run, i));
        item_t packed = {input_at(values, MIRROR(i % PACK, PACK))
                             AND_GATES(input_at(gates, MIRROR(i % PACK, PACK)))};
        if (batch.is_pack || batch.loads_all || is_taken(batch.taken, MIRROR(i, batch.count)))
            items[i] = batch.is_pack ? packed : run_item(run, i);
    }
}

FUNCTION batch_t whole_batch(uint count, bool is_pack)
{
    batch_t batch = {count, is_pack, all_taken()};
    return batch;
}

// The elements from `first` to `end`, in the order of the scan. The bits are in memory's.
FUNCTION batch_t part_of_batch(uint count, bool is_pack, uint first, uint end)
{
    end = min(end, count);
    uint low = REVERSE ? count - end : first, high = REVERSE ? count - first : end;
    batch_t batch = {count,
                     is_pack,
                     {false, count < 32 ? (1u << high) - (1u << low) : (uint)((1UL << high) - (1UL << low))}};
    return batch;
}

// These call take(run, batch, state) for each batch. The last few are written out, since after a loop over
// them NVIDIA's OpenCL would keep their items in memory.
#define TAKE_LAST(size, take, run, state)                 \
    if (1 << BATCH_BITS > (size) && (run).count & (size)) \
    take(run, whole_batch(size, false), state), run = run_after(run, size)

#define BY_ELEMENTS(take, run, state)                                   \
    do {                                                                \
        NO_UNROLL                                                       \
        for (uint left = (run).count >> BATCH_BITS; left > 0; left--) { \
            take(run, whole_batch(1 << BATCH_BITS, false), state);      \
            run = run_after(run, 1 << BATCH_BITS);                      \
        }                                                               \
        TAKE_LAST(4, take, run, state);                                 \
        TAKE_LAST(2, take, run, state);                                 \
        TAKE_LAST(1, take, run, state);                                 \
    } while (0)

#define BY_PACKS(take, run, state)                                                                    \
    do {                                                                                              \
        int left = (run).count > 0 ? (int)((run).phase + (run).count) : 0;                            \
        run = run_after(run, -(int)(run).phase);                                                      \
        NO_UNROLL                                                                                     \
        for (uint first = (run).phase, is_last = false; left > 0; first = 0, is_last = true) {        \
            if (first > 0 || is_last)                                                                 \
                take(run, part_of_batch(PACK, true, first, left), state), run = run_after(run, PACK), \
                                                                          left -= PACK;               \
            UNROLL_PACKS                                                                              \
            for (; left >= PACK; left -= PACK)                                                        \
                take(run, whole_batch(PACK, true), state), run = run_after(run, PACK);                \
        }                                                                                             \
    } while (0)

#if PACK <= 4 && STATE_BYTES <= IN_BYTES + OUT_BYTES
#define UNROLL_PACKS _Pragma("unroll 2")
#else
#define UNROLL_PACKS NO_UNROLL
#endif

FUNCTION out_t scan_item(prefix_t *prefix, item_t item, long index)
{
    prefix_t before = *prefix;
    prefix->running = append_item(before.running, item, index);
    return finish(prefix_so_far(INCLUSIVE ? *prefix : before));
}

FUNCTION void scan_batch(run_t run, batch_t batch, prefix_t *prefix)
{
    item_t items[MOST_IN_BATCH];
    bool stores_pack = batch.is_pack && batch.taken.is_all;
    // The rest of a pack is another work-item's, whose outputs may be replacing it.
    batch.is_pack &= OUT_ROOM > 0 || stores_pack;
    load_batch(run, batch, items);
    pack_t outputs = blank_pack();
    UNROLL_ALL
    for (uint i = 0; i < batch.count; i++) {
        if (!is_taken(batch.taken, MIRROR(i, batch.count)))
            continue;
        out_t output = scan_item(prefix, items[i], run.index + DIRECTION * i);
        if (stores_pack)
            set_output(&outputs, MIRROR(i, PACK), output);
        else
            write_output(run, i, output);
    }
    if (stores_pack)
        WRITE_PACK(outputs, LOCAL, run.tile + (run.outputs - MIRROR(0, PACK) * OUT_BYTES), PACK * OUT_BYTES);
}

// Writes the run's outputs to local memory, and returns where the scan then stands.
FUNCTION prefix_t scan_run(run_t run, bool by_packs, prefix_t prefix)
{
    if (!HAS_COLUMNS && !SKEWED && by_packs)
        BY_PACKS(scan_batch, run, &prefix);
    else
        BY_ELEMENTS(scan_batch, run, &prefix);
    return prefix;
}
