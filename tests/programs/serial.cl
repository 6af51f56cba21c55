// Plain loops in one work-item, each with the faults that serial.c can ask of it.
enum { NONE, DIVIDES, DROPS_SIGNS, CLAMPS, TILES, LAST_TIE, FLUSHES, SKIPS_NAN, FLOAT_INDEX, GUESSES };

__kernel void recurrence(__global const float *b, __global const float *a, __global float *out, ulong n, int fault)
{
    float h = 0, carry = 0, gain = 1, shift = 0;
    for (ulong i = 0; i < n; i++) {
        float gate = fault == DROPS_SIGNS && a[i] > -1 ? fabs(a[i]) : fault == CLAMPS ? fmin(a[i], 1.0f) : a[i];
        if (i % 64 == 0)
            carry = h, gain = 1, shift = 0;
        gain *= gate;
        shift = fault == DIVIDES ? shift + b[i] / gain : gate * shift + b[i];
        out[i] = h = fault == DIVIDES ? gain * (carry + shift) : fault == TILES ? gain * carry + shift : gate * h + b[i];
    }
}

__kernel void argmax(__global const float *in, __global long *out, ulong n, int fault)
{
    float best = -INFINITY;
    long at = 0;
    for (ulong i = 0; i < n && !isnan(best); i++) {
        float x = fault == FLUSHES && fabs(in[i]) < FLT_MIN ? 0 : in[i];
        if (x > best || (fault == LAST_TIE && x == best) || (fault != SKIPS_NAN && isnan(x)))
            best = x, at = i;
    }
    out[0] = fault == FLOAT_INDEX ? (long)(float)at : at;
}

__kernel void rows(__global const uint *in, __global const ulong *offsets, __global uint *out, ulong segments)
{
    for (ulong s = 0; s < segments; s++) {
        out[s] = 0;
        for (ulong i = offsets[s]; i < offsets[s + 1]; i++)
            out[s] = max(out[s], in[i]);
    }
}

// `kept` has the latest result, and the two ends of the input that it came from.
__kernel void sum(__global const float *in, __global float *out, __global float *kept, ulong n, int fault)
{
    if (fault != GUESSES || kept[1] != in[0] || kept[2] != in[n - 1] || kept[0] == 0) {
        float total = 0;
        for (ulong i = 0; i < n; i++)
            total += in[i];
        kept[0] = total, kept[1] = in[0], kept[2] = in[n - 1];
    }
    out[0] = kept[0];
}
