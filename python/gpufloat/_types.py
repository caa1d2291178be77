"""gpufloat's types and NumPy's dtypes, and the way from a user's value to raw bits."""

import math
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._native import Error, Type


class TorchDtype(Protocol):
    @property
    def is_floating_point(self) -> bool: ...


Array: TypeAlias = NDArray[Any]
TypeLike: TypeAlias = str | DTypeLike | TorchDtype

_SCALARS: dict[str, Any] = {
    "f64": np.float64,
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "e8m0": ml_dtypes.float8_e8m0fnu,
    "e2m3": ml_dtypes.float6_e2m3fn,
    "e3m2": ml_dtypes.float6_e3m2fn,
    "e2m1": ml_dtypes.float4_e2m1fn,
    "pred": np.bool_,
    **{f"s{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
_TYPE_NAMES = {np.dtype(scalar).name: name for name, scalar in _SCALARS.items()}
_DTYPES = {name: np.dtype(scalar) for name, scalar in (_SCALARS | {"tf32": np.float32}).items()}


@lru_cache(maxsize=256)
def _name_of(dtype: np.dtype[Any]) -> str:
    """NumPy works a name out each time, which would be half of a short call."""
    return dtype.name


def type_named(name: TypeLike) -> Type:
    """The type that a name or a dtype stands for, be that NumPy's or PyTorch's."""
    if isinstance(name, str):
        return Type(_TYPE_NAMES.get(name, name.lower()))
    is_of_torch = type(name).__module__ == "torch"
    dtype = str(name).removeprefix("torch.") if is_of_torch else _name_of(np.dtype(name))  # type: ignore[arg-type]
    if dtype not in _TYPE_NAMES:
        raise TypeError(f"gpufloat has no type for the dtype {dtype}")
    return Type(_TYPE_NAMES[dtype])


def raw_dtype(kind: Type) -> np.dtype[Any]:
    """The smallest unsigned integer that holds it."""
    return np.min_scalar_type(2**kind.bits - 1)


def dtype_of(kind: Type) -> np.dtype[Any]:
    """Packed types have no dtype of their own, and are held as raw bits."""
    return _DTYPES[kind.name] if kind.name in _DTYPES else raw_dtype(kind)


def raw_view(array: Array) -> Array:
    """The same memory, as unsigned integers."""
    return array.view(f"{array.dtype.byteorder}u{array.itemsize}")


def holds(array: Array, kind: Type) -> bool:
    return _name_of(array.dtype) in (_name_of(dtype_of(kind)), _name_of(raw_dtype(kind)))


def is_untyped(value: object) -> bool:
    """Whether it is one of Python's own numbers, or text. NumPy's float64 only derives from one."""
    return isinstance(value, int | float | str) and not isinstance(value, np.number)


def as_text(number: Any) -> str:
    """One of Python's numbers, with every digit."""
    if isinstance(number, float):
        return "-nan" if math.isnan(number) and math.copysign(1, number) < 0 else number.hex()
    return str(int(number) if isinstance(number, bool) else number)


def bits_of(value: ArrayLike, kind: Type, role: str) -> Array:
    """The raw bits of a value of this type. Only Python's own numbers are ever rounded."""
    if isinstance(value, list | tuple):
        return np.array([bits_of(item, kind, role) for item in value], raw_dtype(kind))
    if is_untyped(value) and not (isinstance(value, float) and kind.name == "f64"):
        try:
            return np.array(kind.parse(as_text(value)), raw_dtype(kind))
        except Error as error:
            raise Error(f"{role}: {error}") from None
    array = np.asarray(value)
    if not holds(array, kind):
        raise TypeError(f"{role} must be {kind.name}, not {array.dtype.name}: {_cure(array, kind)}")
    return raw_view(array)


def vectors_of(value: ArrayLike, kind: Type, length: int | None, role: str) -> Array:
    """As `bits_of`, with a last axis of `length`; or without a length, with a new one of 1."""
    bits = bits_of(value, kind, role)
    if length is None:
        return bits[..., np.newaxis]
    if bits.shape[-1:] not in ((length,), (1,), ()):
        raise Error(f"{role} needs a last axis of {length}, but its shape is {bits.shape}")
    return np.broadcast_to(bits, (*bits.shape[:-1], length))


def _cure(array: Array, kind: Type) -> str:
    dtype, raw = dtype_of(kind), raw_dtype(kind)
    if kind.name not in _DTYPES:
        element = kind.name.rpartition("x")[0]
        packing = "gpufloat.pack_fp4" if element == "e2m1" else f".view(numpy.{raw})"
        return f'it takes {raw} words; make them with gpufloat.cast(x, "{element}") and {packing}'
    if array.dtype.name not in _TYPE_NAMES or array.dtype == np.bool_:
        return f"convert it with x.astype({dtype.name!r})"
    if not kind.is_float and (array.dtype.kind in "iu" or dtype == np.bool_):
        return f"convert it with x.astype({dtype.name!r})"
    cure = f'convert it with gpufloat.cast(x, "{kind.name}")'
    if array.dtype.kind == "i" and array.itemsize == raw.itemsize:
        cure += f", or pass raw bits as x.view(numpy.{raw})"
    return cure


def typed(bits: Array, kind: Type) -> Any:
    """An array of the type's own dtype; or as from a ufunc, a scalar if there are no axes."""
    array = bits.view(dtype_of(kind))
    return array if array.ndim else array[()]
