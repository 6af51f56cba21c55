// What the slow reductions share. Each is right, and has one fault, on the line that says "planted".
#define ME get_local_id(0)
#define FIRST ((ulong)get_group_id(0) * WG_SIZE * ITEMS)
#define AT(index) ((index) < n ? in[index] : IDENTITY)

// Leaves the total of the work-items' values in room[0].
#define ADD_UP(room, mine) \
    room[ME] = mine; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    for (uint width = WG_SIZE / 2; width > 0; width /= 2) { \
        if (ME < width) \
            room[ME] = combine(room[ME], room[ME + width]); \
        barrier(CLK_LOCAL_MEM_FENCE); \
    }
