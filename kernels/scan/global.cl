// Scan with global memory alone.
//
// The up-sweep is the reduction, which leaves a tree of totals behind. The down-sweep walks back down that
// tree, one launch a level: a work-item is given what lies before its RADIX elements, and hands each of them
// what lies before that one. The work is O(n), and no local memory is used.
// Traffic: n (3 RADIX + 2) / (RADIX - 1), which is 8n at radix 2 and nears 3n.
// Blelloch, Prefix Sums and Their Applications (1990).
#include "reduce/global.cl"

KERNEL scan_down(ARRAY(const value_t, in), ARRAY(value_t, out), ARRAY(const value_t, carries), ulong n,
                 ulong inclusive)
{
    SEEK(in);
    SEEK(out);
    SEEK(carries);
    ulong first = GLOBAL_ID * RADIX;
    if (first >= n)
        return;
    value_t carry = first == 0 ? IDENTITY : carries[GLOBAL_ID];
    value_t running = IDENTITY;
    for (ulong index = first; index < first + RADIX && index < n; index++) {
        value_t after = combine(running, in[index]);
        out[index] = combine(carry, inclusive ? after : running);
        running = after;
    }
}
