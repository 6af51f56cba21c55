__kernel void walk(__global const uint *in, __global const KEY *keys, __global uint *out, __global KEY *run_keys,
                   __global ulong *run_count, ulong lines, ulong inner)
{
    ulong column = get_global_id(0), run = 0;
    uint total = 0;
    for (ulong line = 0; line < lines; line++) {
        total += in[line * inner + column];
        if (line + 1 < lines && keys[line + 1] == keys[line])
            continue;
        if (column == 0)
            run_keys[run] = keys[line];
        out[run++ * inner + column] = total;
        total = 0;
    }
    if (column == 0)
        *run_count = run;
}
