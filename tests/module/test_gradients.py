"""scanbench.torch.scan."""

import pytest
import torch
from scanbench.torch import scan
from torch.autograd import gradcheck, gradgradcheck

DEVICE = "cuda"
torch.manual_seed(0)


def leaf(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, device=DEVICE, requires_grad=True)


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("is_ragged", [False, True])
def test_gradients(exclusive, reverse, is_ragged):
    offsets = torch.tensor([0, 3, 3, 7], dtype=torch.int32, device=DEVICE) if is_ragged else None
    shape, axis = ((7,), 0) if is_ragged else ((1, 3, 3), 1)

    def function(x, gates=None):
        return scan(x, axis, exclusive=exclusive, reverse=reverse, offsets=offsets, gates=gates)

    assert gradcheck(function, (leaf(*shape),))
    assert gradcheck(function, (leaf(*shape), leaf(*shape)))
    assert gradgradcheck(function, (leaf(*shape), leaf(*shape)), fast_mode=True)


def test_gates_that_broadcast():
    assert gradcheck(lambda x, gates: scan(x, 1, gates=gates), (leaf(2, 4, 3), leaf(3)))
    assert gradcheck(lambda x: scan(x, None, gates=0.5), (leaf(2, 3),))


def test_other_operators_have_no_gradient():
    with pytest.raises(NotImplementedError, match="not for max"):
        scan(leaf(3), op="max").sum().backward()


def test_the_compiler_is_told_the_truth():
    x = leaf(3, 4, 2).detach().transpose(0, 2).requires_grad_()
    torch.library.opcheck(torch.ops.scanbench.scan.default, (x, 1, "sum", False, False, None, None, None, None))


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_compiled(backend):
    def loss(x, gates):
        return (scan(x * 2, 1, gates=gates.sigmoid()) * scan(x, 1, reverse=True)).sum()

    inputs = (leaf(2, 4, 3), leaf(2, 4, 3))
    compiled, eager = torch.compile(loss, fullgraph=True, backend=backend)(*inputs), loss(*inputs)
    torch.testing.assert_close(compiled, eager)
    torch.testing.assert_close(torch.autograd.grad(compiled, inputs), torch.autograd.grad(eager, inputs))
