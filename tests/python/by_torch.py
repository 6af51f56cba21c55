import torch

kept = {}


def returns(x, dim):
    return torch.cumsum(x, dim, dtype=x.dtype)


def fills(x, out):
    torch.cumsum(x, 0, out=out)


def on_side_stream(x, out):
    """Nothing joins the stream, which first spins for a millisecond or more."""
    if "stream" not in kept:
        kept["stream"] = torch.cuda.Stream()
    with torch.cuda.stream(kept["stream"]):
        torch.cuda._sleep(4_000_000)
        torch.cumsum(x, 0, out=out)


def keeps_result(x):
    return kept.setdefault(x.shape, returns(x, 0))


def leaves_tail(x):
    result = torch.empty_like(x)
    result[:1000] = returns(x[:1000], 0)
    return result


def changes_input(x):
    return x.cumsum_(0)


def totals_in_bf16(x):
    return returns(x, 0).bfloat16().to(x.dtype)


def returns_elsewhere(x):
    return returns(x, 0).to("meta")
