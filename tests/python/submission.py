"""In the form of GPU MODE's second version."""

from task import input_t, output_t
from torch import cumsum


def custom_kernel(data: input_t) -> output_t:
    values, sums = data
    return cumsum(values, 0, out=sums)
