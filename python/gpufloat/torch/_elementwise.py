"""PyTorch's elementwise operations, as expressions whose meanings the library knows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from .._types import as_text
from ._calculation import FLOATS, Calculation, Unmodelled

_SAME_NAMES = """
    abs acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh div erf erfc erfinv exp exp2
    expm1 floor fmax fmin fmod frac hypot lgamma log log10 log1p log2 maximum minimum mul neg pow
    reciprocal relu remainder round rsqrt sigmoid silu sin sinh sqrt tan tanh trunc xlogy
"""


def _call(name: str, *operands: str, **options: object) -> str:
    if given := [option for option, value in options.items() if value is not None]:
        raise Unmodelled(f"with {given[0]}")
    return f"torch.{name}({', '.join(operands)})"


def _add(a: str, b: str, alpha: str = "1") -> str:
    return _call("add", a, b) if alpha == "1" else _call("add_scaled", a, b, alpha)


def _sub(a: str, b: str, alpha: str = "1") -> str:
    return _call("sub", a, b) if alpha == "1" else _call("add_scaled", a, b, f"-({alpha})")


def _clamp(a: str, low: str | None = None, high: str | None = None) -> str:
    return _call("clamp", a, low or "-inf", high or "inf")


def _gelu(a: str, approximate: str = "none") -> str:
    return _call("gelu_tanh" if approximate == "tanh" else "gelu", a)


_EXPRESSIONS: dict[str, Callable[..., str]] = {
    **{name: partial(_call, name) for name in _SAME_NAMES.split()},
    "add": _add,
    "sub": _sub,
    "rsub": lambda a, b, alpha="1": _sub(b, a, alpha),
    "clamp": _clamp,
    "clamp_min": _clamp,
    "clamp_max": lambda a, high: _clamp(a, None, high),
    "gelu": _gelu,
}


def _elementwise(name: str, calculation: Calculation, *args: Any, **kwargs: Any) -> torch.Tensor:
    # The CPU's kernel refuses what is wrong, and settles the dtype, the shape and the strides.
    result = getattr(torch.ops.aten, name)(*args, **kwargs)
    if result.dtype not in FLOATS:
        raise Unmodelled(f"in {result.dtype}")
    tensors: dict[str, torch.Tensor] = {}

    def spelled(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            variable = "abc"[len(tensors)]
            tensors[variable] = calculation.cast(value, result.dtype)
            return variable
        return as_text(value) if isinstance(value, int | float) else value

    options = {key: spelled(value) for key, value in kwargs.items()}
    expression = _EXPRESSIONS[name](*map(spelled, args), **options)
    if not tensors:
        raise Unmodelled("on numbers alone")
    return calculation.evaluate(expression, result, **tensors)


def _to_copy(calculation: Calculation, x: torch.Tensor, **options: Any) -> torch.Tensor:
    result = torch.ops.aten._to_copy(x, **options)
    return result.copy_(calculation.cast(x, result.dtype))


def _copy(calculation: Calculation, to: torch.Tensor, x: torch.Tensor, *_: object) -> torch.Tensor:
    return calculation.cast(x, to.dtype).expand_as(to)


ELEMENTWISE: dict[str, Callable[..., torch.Tensor]] = {
    **{name: partial(_elementwise, name) for name in _EXPRESSIONS},
    "_to_copy": _to_copy,
    "copy": _copy,
}
