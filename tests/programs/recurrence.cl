__kernel void walk(__global const float *in, __global const float *gates, __global float *out, ulong length,
                   ulong inner)
{
    ulong segment = get_global_id(0);
    float state = 0;
    for (ulong step = 0; step < length; step++) {
        ulong place = (segment / inner * length + (REVERSE ? length - 1 - step : step)) * inner + segment % inner;
        out[place] = state = gates[place] * state + in[place];
    }
}
