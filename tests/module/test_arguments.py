"""What the module refuses, and how it says so."""

import numpy as np
import pytest
from arrays import IS_MUTABLE, NAME, module, put
from scanbench import cumulative_sum, reduce, scan

AxisError = getattr(np, "exceptions", np).AxisError
vector, matrix, ends = put(np.ones(4, np.float32)), put(np.ones((4, 2), np.int32)), put([0, 4])
REFUSED = [
    (TypeError, "numpy.ndarray, which is on the host", lambda: scan(np.ones(3))),
    (TypeError, "offsets is a list, which is on the host", lambda: scan(vector, offsets=[0, 4])),
    (AxisError, "axis 2 is out of bounds", lambda: scan(matrix, 2)),
    (TypeError, "integer", lambda: scan(matrix, 1.0)),
    (TypeError, "integer", lambda: reduce(matrix, (0, 1), "argmin")),
    (ValueError, "zero-size", lambda: reduce(put(np.ones(0)), op="max")),
    (TypeError, "complex64", lambda: scan(put(np.ones(2, np.complex64)))),
    (TypeError, "not defined for int32", lambda: scan(matrix, gates=0.5)),
    (TypeError, "not a bool", lambda: scan(matrix, True)),
    (TypeError, "integer", lambda: [reduce(matrix[:0], axis) for axis in ((0, 1), (0, 1.0))]),
    (TypeError, "op must be a name", lambda: scan(vector, op=np.add)),
    (ValueError, "'add', which is neither a file nor one of sum", lambda: scan(vector, op="add")),
    (FileNotFoundError, "lost.h", lambda: scan(vector, op="lost.h")),
    (ValueError, "needs them", lambda: scan(vector, op="recurrence")),
    (ValueError, "gates are for", lambda: scan(vector, op="max", gates=vector)),
    (ValueError, "broadcast", lambda: scan(vector, gates=put(np.ones(3, np.float32)))),
    (TypeError, "float64", lambda: scan(vector, gates=put(np.ones(4)))),
    (TypeError, "integers, not float32", lambda: scan(vector, offsets=vector)),
    (ValueError, "need m . 1 offsets", lambda: scan(vector, offsets=put([0]))),
    (ValueError, "cut axis 0", lambda: scan(matrix, 1, offsets=ends)),
    (ValueError, "keys, and x has 4 lines", lambda: scan(vector, keys=ends)),
    (TypeError, "keys must be integers", lambda: scan(vector, keys=vector)),
    (TypeError, "not both", lambda: scan(vector, offsets=ends, keys=ends)),
    (ValueError, "axis must be given", lambda: cumulative_sum(matrix)),
    (ValueError if IS_MUTABLE else TypeError, "out ", lambda: scan(vector, out=ends)),
]
if IS_MUTABLE:
    REFUSED += [(TypeError, "out is float32", lambda: reduce(matrix, 1, "argmax", out=vector))]
if NAME == "torch":
    REFUSED += [
        (TypeError, "torch.Tensor on the host", lambda: scan(vector.cpu())),
        (RuntimeError, "scanbench.torch.scan", lambda: scan(vector.clone().requires_grad_())),
    ]
if NAME == "jax":
    REFUSED += [
        (TypeError, "the host", lambda: scan(module.device_put(vector, module.devices("cpu")[0]))),
        (TypeError, "outside jit", lambda: module.jit(scan)(vector)),
    ]
if NAME == "pyopencl":
    REFUSED += [(ValueError, "no queue", lambda: scan(vector.with_queue(None)))]


@pytest.mark.parametrize(("kind", "words", "call"), REFUSED)
def test_refused(kind, words, call):
    with pytest.raises(kind, match=words):
        call()
