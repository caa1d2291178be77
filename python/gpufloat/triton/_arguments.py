"""A Triton kernel's arguments, as its machine code takes them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._hooks import hook
from .._kernel import Argument
from .._native import Error
from .._tensors import array_of, is_tensor
from .._types import Array

_NUMBERS = {
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"fp{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "i1": "uint8",
    "u1": "uint8",
    "f32": "float32",
}


def flattened(name: str, kind: Any, value: Any) -> Iterator[tuple[str, Argument]]:
    """The parameters that one argument becomes, with their names. `kind` is from the signature."""
    if isinstance(kind, tuple):
        for place, (own, item) in enumerate(zip(kind, value, strict=True)):
            yield from flattened(f"{name}[{place}]", own, item)
    elif kind.startswith("tensordesc"):
        # A chip with no TMA is given the base, the shape and the strides.
        kinds = hook("triton.backends.driver:expand_signature")([kind], None, "")
        parts = hook("triton.backends.driver:decompose_descriptor")(value)
        yield from flattened(name, tuple(kinds), parts)
    elif kind.startswith("*"):
        yield name, _pointer(name, value)
    elif kind == "bf16":
        # Triton's launcher cuts it short.
        yield name, np.uint16(_number("float32", value).view(np.uint32) >> 16)
    elif kind in _NUMBERS:
        yield name, _number(_NUMBERS[kind], value)
    elif kind != "constexpr":
        raise Error(f"{name} is of Triton's type {kind}, which is not modelled")


def offset_of(name: str, tensor: Any, index: int | Sequence[int]) -> int:
    """How many elements past a pointer one of its tensor's lies."""
    if not is_tensor(tensor):
        raise Error(f"why names {name}, which is no tensor")
    numbers, shape = np.atleast_1d(index).tolist(), tuple(tensor.shape) or (1,)
    if len(numbers) != len(shape) or not all(
        -n <= i < n for i, n in zip(numbers, shape, strict=True)
    ):
        raise Error(f"there is no element {index} in {name}, whose shape is {shape}")
    return sum(i % n * step for i, n, step in zip(numbers, shape, tensor.stride(), strict=False))


def _number(dtype: str, value: Any) -> Any:
    with np.errstate(over="ignore"):
        return np.dtype(dtype).type(value.item() if is_tensor(value) else value)


def _pointer(name: str, value: Any) -> Array | None:
    """A kernel may reach past a view, so its bounds are the view's start and its storage's end."""
    if value is None or (isinstance(value, int) and value == 0):
        return None
    tensor = value if is_tensor(value) else getattr(value, "base", None)  # triton.reinterpret
    if tensor is None or not is_tensor(tensor):
        raise TypeError(f"{name} is a {type(value).__name__}: give a tensor on the CPU")
    view = array_of(tensor)
    room = tensor.untyped_storage().nbytes() // view.itemsize - tensor.storage_offset()
    if view.flags.c_contiguous and view.size in (0, room):
        return view
    return np.lib.stride_tricks.as_strided(view, (room,), (view.itemsize,))
