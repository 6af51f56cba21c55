// Loads a tile of rows that have gaps between them, as load_strip does for rows that have none. A pack that
// lies in one row, at a boundary of packs, is one access. The others are gathered.

FUNCTION pack_t gather_pack(GLOBAL const in_t *in, extent_t extent, bounds_t bounds, ulong index,
                            ulong column, ulong gaps)
{
    pack_t pack = padding_pack();
    UNROLL
    for (uint i = 0; i < PACK; i++) {
        if (is_inside(extent, index * PACK + i)) {
            set_input(&pack, i, in[gaps + index * PACK + i]);
#if TAKES_GATES
            set_input(&pack, GATE(i), extent.gates[gaps + index * PACK + i]);
#endif
            gaps += ++column == bounds.row ? bounds.gap : 0;
            column = column == bounds.row ? 0 : column;
        }
    }
    return pack;
}

FUNCTION void load_pitched_rows(GLOBAL const in_t *in, extent_t extent, bounds_t bounds, pack_t *packs)
{
    ulong start = max(TILE_IN_MEMORY * TILE, (ulong)extent.first);
    ulong top = (start - extent.first) / bounds.row, indent = (start - extent.first) % bounds.row;
    UNROLL
    for (uint turn = 0; turn < PACKS; turn++) {
        ulong index = pack_in_strip(TILE_IN_MEMORY, LOCAL_ID, turn);
        ulong column = indent + max(index * PACK, start) - start;
        // Within a tile, a division needs only 32 bits.
        uint rows = bounds.row > TILE ? column >= bounds.row : (uint)column / (uint)bounds.row;
        ulong gaps = (top + rows) * bounds.gap, stored = index + gaps / PACK;
        column -= rows * bounds.row;
        if (covers(extent, index, 1) && column + PACK <= bounds.row && gaps % PACK == 0)
            packs[turn] = with_gates(stream_whole_pack(in, stored), extent, stored);
        else
            packs[turn] = gather_pack(in, extent, bounds, index, column, gaps);
    }
}
