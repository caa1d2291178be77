"""A Triton kernel's arguments, as its machine code takes them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._hooks import hook
from .._kernel import Argument, TensorMap
from .._native import Error
from .._tensors import array_of, is_tensor
from .._types import Array, type_named

_NUMBERS = {
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"fp{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "i1": "uint8",
    "u1": "uint8",
    "f32": "float32",
}
_SWIZZLE_BYTES = 0, 32, 64, 128


def flattened(
    name: str, kind: Any, value: Any, maps: Iterator[dict[str, Any]]
) -> Iterator[tuple[str, Argument]]:
    """The parameters that one argument becomes, with their names.

    `kind` is from the signature, and `maps` has what the compiler says of each descriptor for TMA.
    """
    if isinstance(kind, tuple):
        for place, (own, item) in enumerate(zip(kind, value, strict=True)):
            yield from flattened(f"{name}[{place}]", own, item, maps)
    elif kind.startswith("tensordesc") and (compiled := next(maps, None)):
        yield f"{name}[0]", _tensor_map(name, value, compiled)
        yield from ((f"{name}.shape", np.int32(size)) for size in value.shape)
        yield from ((f"{name}.strides", np.int64(stride)) for stride in value.strides)
    elif kind.startswith("tensordesc"):
        # A chip with no TMA is given the base, the shape and the strides.
        kinds = hook("triton.backends.driver:expand_signature")([kind], None, "")
        parts = hook("triton.backends.driver:decompose_descriptor")(value)
        yield from flattened(name, tuple(kinds), parts, maps)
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


def _tensor_map(name: str, descriptor: Any, compiled: dict[str, Any]) -> TensorMap:
    if descriptor.round_f32_to_tf32 or compiled.get("is_im2col"):
        raise Error(f"{name} has TMA round to tf32 or gather for im2col, which is not modelled")
    array, is_padded = _pointer(name, descriptor.base), bool(compiled["fp4_padded"])
    shape, strides = list(descriptor.shape), list(descriptor.strides)
    kind = type_named(array_of(descriptor.base).dtype).name
    if is_padded:
        # Triton counts bytes, and the map counts their halves.
        kind, shape[-1], strides = "e2m1", 2 * shape[-1], [*(2 * it for it in strides[:-1]), 1]
    box, swizzle = compiled["block_size"], _SWIZZLE_BYTES[compiled["swizzle"]]
    fills_with_nan = descriptor.padding == "nan"
    return TensorMap(array, kind, shape, strides, box, swizzle, fills_with_nan, is_padded)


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
