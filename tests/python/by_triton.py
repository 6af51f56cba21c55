import torch
import triton
import triton.language as tl


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (2, 4)], key=[])
@triton.jit
def tuned_tile(x, out, n, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    tl.store(out + i, tl.cumsum(tl.load(x + i, i < n, 0), 0), i < n)


@triton.jit
def scan_tile(x, out, loads, stores, TOTAL: tl.constexpr):
    i = tl.arange(0, 2048)
    sums = tl.cumsum(tl.load(x + i, i < loads, 0), 0)
    tl.store(out + i, sums.to(TOTAL).to(sums.dtype), i < stores)


def returns(x):
    result = torch.empty_like(x)
    if x.is_cuda:
        tuned_tile[(1,)](x, result, len(x), 2048)
    else:
        scan_tile[(1,)](x, result, len(x), len(x), tl.float32)
    return result


def leaves_tail(x, out):
    scan_tile[(1,)](x, out, len(x), min(len(x), 1000), tl.float32)


def totals_in_bf16(x, out):
    scan_tile[(1,)](x, out, len(x), len(x), tl.bfloat16)


def changes_input(x):
    scan_tile[(1,)](x, x, len(x), len(x), tl.float32)
    return x


def reads_beyond(x, out):
    scan_tile[(1,)](x, out, len(x) + 1, len(x), tl.float32)
