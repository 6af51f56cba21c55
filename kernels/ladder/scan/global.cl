// Scan with global memory alone.
//
// The up-sweep is the reduction, which leaves a tree of totals behind. The down-sweep walks back down that
// tree, one launch a level: a work-item is given what lies before its RADIX elements, and hands each of them
// what lies before that one. The work is O(n), and no local memory is used.
// Traffic: n (3 RADIX + 2) / (RADIX - 1), which is 8n at radix 2 and nears 3n.
// Blelloch, Prefix Sums and Their Applications (1990).
#include "core/prefix.cl"
#include "ladder/reduce/global.cl"

KERNEL scan_down(ARRAY(const in_t, in), ARRAY(out_t, out), ARRAY(const state_t, carries), ulong n,
                 ulong inclusive, ulong level)
{
    SEEK(in);
    SEEK(out);
    SEEK_STATES(carries);
    ulong first = GLOBAL_ID * RADIX;
    if (first >= n)
        return;
    carry_t carry = last_carry(first == 0 ? identity() : carries[GLOBAL_ID]);
#if NEVER_FALLS && FLOAT_SUM // which the host asks for where this stands in for `tuned`
    if (first + RADIX < n) {
        carry.out = carries[GLOBAL_ID + 1];
        for (uint i = 0; i < RADIX; i++)
            carry.total += load_state(in, first + i, n, level);
    }
#endif
    state_t running = identity();
    for (ulong index = first; index < first + RADIX && index < n; index++) {
        state_t after = combine(running, load_state(in, index, n, level));
        store_state(out, index, add_carry(carry, inclusive ? after : running), level == 0);
        running = after;
    }
}
