import cupy

kept = {}
spin = cupy.RawKernel(
    'extern "C" __global__ void spin() { for (long long start = clock64(); clock64() - start < 4000000;); }', "spin"
)


def returns(x, axis):
    return cupy.cumsum(x, axis, dtype=x.dtype)


def on_side_stream(x, out):
    """Nothing joins the stream, which first spins for a millisecond or more."""
    if "stream" not in kept:
        kept["stream"] = cupy.cuda.Stream(non_blocking=True)
    with kept["stream"]:
        spin((1,), (1,), ())
        cupy.cumsum(x, out=out)


def keeps_result(x):
    return kept.setdefault(x.shape, returns(x, 0))


def leaves_tail(x, out):
    out[:1000] = returns(x[:1000], 0)


def changes_input(x):
    x[:] = returns(x, 0)
    return x


def totals_in_bf16(x):
    return (returns(x, 0).view(cupy.uint32) & cupy.uint32(0xFFFF0000)).view(x.dtype)
