// The ceiling for a scan on a GPU: the least that one can do with memory. The element is a byte.
#include "block/strip.cl"

KERNEL copy(ARRAY(const in_t, in), ARRAY(out_t, out), ulong n)
{
    extent_t extent = EXTENT_OF(in, n);
    SEEK_PACKS(in);
    SEEK_PACKS(out);
    pack_t packs[PACKS];
    load_strip(in, extent, GROUP_ID * STRIPS + STRIP_ID, packs);
    store_strip(0, out, extent, GROUP_ID * STRIPS + STRIP_ID, packs);
}
