# primitive: scan-inclusive
# types: f32
# in-place: no
# size-min: 1
#
# Sums in tiles, with Triton. `bench-run check --kernel FILE.py` looks for faults, and docs/python.md has the contract.
import torch
import triton
import triton.language as tl

TILE = 1024


@triton.jit
def total_tiles(x: tl.tensor, totals: tl.tensor, n: tl.tensor, TILE: tl.constexpr) -> None:
    tile = tl.program_id(0).to(tl.int64)
    i = tile * TILE + tl.arange(0, TILE)
    tl.store(totals + tile, tl.sum(tl.load(x + i, i < n, 0), 0))


@triton.jit
def scan_tiles(x: tl.tensor, out: tl.tensor, carries: tl.tensor, n: tl.tensor, TILE: tl.constexpr) -> None:
    tile = tl.program_id(0).to(tl.int64)
    i = tile * TILE + tl.arange(0, TILE)
    sums = tl.load(carries + tile - 1, tile > 0, 0) + tl.cumsum(tl.load(x + i, i < n, 0), 0)
    tl.store(out + i, sums, i < n)


def scan(x: torch.Tensor, out: torch.Tensor) -> None:
    tiles = triton.cdiv(len(x), TILE)
    totals = x.new_empty(tiles)
    total_tiles[(tiles,)](x, totals, len(x), TILE)
    scan_tiles[(tiles,)](x, out, totals.cumsum(0, dtype=x.dtype), len(x), TILE)
