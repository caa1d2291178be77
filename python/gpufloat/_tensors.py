"""PyTorch's tensors as NumPy's arrays in the same memory, and back. PyTorch is never imported."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._types import Array, dtype_of, raw_view, type_named

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def is_tensor(value: object) -> bool:
    """Nobody has a tensor who has not imported PyTorch."""
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


class _Memory:
    """Keeps a tensor alive for an array. `Tensor.numpy` would forbid resizing it ever after."""

    def __init__(self, tensor: Any) -> None:
        size = tensor.element_size()
        self.tensor = tensor
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.data_ptr(), False),
            "typestr": f"=u{size}",
            "shape": tuple(tensor.shape),
            "strides": tuple(size * step for step in tensor.stride()),
        }


def array_of(tensor: Any) -> Array:
    """The same memory. Pairs of fp4 come as their bytes."""
    is_paired = str(tensor.dtype) == "torch.float4_e2m1fn_x2"
    dtype = np.dtype(np.uint8) if is_paired else dtype_of(type_named(tensor.dtype))
    if not tensor.is_cpu:
        raise TypeError(f"the tensor is on {tensor.device}: bring it here with .cpu()")
    if str(tensor.layout) != "torch.strided" or tensor.is_nested:
        raise TypeError("the tensor is sparse or nested: make it dense")
    if tensor.is_neg():
        raise TypeError("the tensor's signs are not those in its memory: call .resolve_neg()")
    if not tensor.numel():
        return np.empty(tuple(tensor.shape), dtype)
    if not tensor.data_ptr():
        raise TypeError(f"this {type(tensor).__name__} has no memory of its own")
    return np.asarray(_Memory(tensor)).view(dtype)


def tensor_of(array: Array | np.generic) -> Any:
    """The same memory. PyTorch has no dtype for fp6 or for a lone fp4, so those stay arrays."""
    torch = sys.modules["torch"]
    dtype = getattr(torch, array.dtype.name, None)
    if dtype is None:
        return array
    return torch.from_numpy(raw_view(np.asarray(array))).view(dtype)


def takes_tensors(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Has a function of arrays take tensors too, and give tensors if it was given any."""

    @wraps(function)
    def on_tensors(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        if "torch" not in sys.modules:
            return function(*args, **kwargs)
        # By the identity of each array, and of each tensor: one that is given twice is one array.
        tensors: dict[int, Any] = {}
        views: dict[int, Array] = {}

        def to_array(value: Any) -> Any:
            if not is_tensor(value):
                return value
            if id(value) not in views:
                views[id(value)] = array_of(value)
                tensors[id(views[id(value)])] = value
            return views[id(value)]

        def to_tensor(value: Any) -> Any:
            if id(value) not in tensors:
                return tensor_of(value) if isinstance(value, np.ndarray | np.generic) else value
            # It was `out`, and autograd must know that it has changed.
            sys.modules["torch"].autograd.graph.increment_version(tensors[id(value)])
            return tensors[id(value)]

        arrays, named = _mapped(to_array, (args, kwargs))
        result = function(*arrays, **named)
        return _mapped(to_tensor, result) if tensors else result

    return on_tensors


def _mapped(convert: Callable[[Any], Any], value: Any) -> Any:
    """Reaches into lists, tuples, dictionaries and quantised arrays."""
    if type(value) in (list, tuple):
        return type(value)([_mapped(convert, item) for item in value])
    if type(value) is dict:
        return {key: _mapped(convert, item) for key, item in value.items()}
    if parts := getattr(type(value), "_ARRAYS", None):
        return replace(value, **{part: convert(getattr(value, part)) for part in parts})
    return convert(value)
