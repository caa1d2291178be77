"""MX and NVFP4, and counts of what a narrowing lost."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from . import _native
from ._cast import cast
from ._chunks import chunks
from ._native import Error, Quantizer, Type
from ._tensors import is_tensor, takes_tensors
from ._types import Array, TypeLike, bits_of, raw_view, type_named, typed

MxRule: TypeAlias = Literal[
    "floor", "up", "torchao-floor", "torchao-ceil", "torchao-even", "torchao-rceil"
]
Nvfp4Rule: TypeAlias = Literal["reciprocal", "divide", "torchao", "modelopt"]

_F32 = Type("f32")


class Losses(NamedTuple):
    """How many elements met each fate on their way into a format. None is counted twice."""

    flushed: int
    """They were not zero, and became zero."""
    saturated: int
    """They lay beyond the largest finite value, and became it."""
    overflowed: int
    """They were finite, and became infinite."""
    nan: int
    """They were NaN, or became NaN."""


@takes_tensors
def count_losses(before: ArrayLike, after: ArrayLike) -> Losses:
    """Compares an array with its cast, whether gpufloat or a GPU made that."""
    arrays = [np.asarray(before), np.asarray(after)]
    source, target = (type_named(array.dtype) for array in arrays)
    if not source.is_float or not target.is_float:
        raise TypeError(f"both arrays must be floating-point, not {source.name} and {target.name}")
    if arrays[0].shape != arrays[1].shape:
        raise Error(f"the shapes differ: {arrays[0].shape} before and {arrays[1].shape} after")
    total = np.zeros(len(Losses._fields), np.int64)
    with chunks(list(map(raw_view, arrays)), [], [np.dtype(np.uint64)] * 2) as runs:
        for old, new in runs:
            total += _native.count_losses(source.name, target.name, old, new)
    return Losses(*total.tolist())


@dataclass(frozen=True, eq=False)
class Quantized:
    """An array whose elements share a scale in blocks along one axis.

    The dtype of `scales` tells the format: `float8_e8m0fnu` for MX, `float8_e4m3fn` for NVFP4.
    """

    _ARRAYS: ClassVar = "elements", "scales", "tensor_scale"
    """The fields that may be tensors."""

    elements: Any
    scales: Any
    """The shape of `elements`, with one entry for each block along `axis`."""
    axis: int = -1
    tensor_scale: float = 1.0
    """NVFP4's scale of the whole array."""
    losses: Losses | None = None
    """What quantising lost, judged on the scaled values."""

    @property
    def T(self) -> "Quantized":
        """The transpose."""
        axis = self.elements.ndim - 1 - normalize_axis_index(self.axis, self.elements.ndim)
        return replace(
            self, elements=_reversed(self.elements), scales=_reversed(self.scales), axis=axis
        )

    @takes_tensors
    def dequantize(self, *, threads: int | None = None) -> Any:
        """What the elements stand for, as float32."""
        quantizer = self._quantizer()
        elements = _rows(raw_view(self.elements), self.axis, quantizer.block_length)
        scales = _rows(raw_view(self.scales), self.axis, 1)
        values = np.empty(elements.shape, np.float32)
        quantizer.dequantize(elements.ravel(), scales.ravel(), values.ravel(), threads)
        return np.moveaxis(values[..., : self.elements.shape[self.axis]], -1, self.axis)

    def _quantizer(self) -> Quantizer:
        """Checks the parts, which a user may have put together."""
        element, scale = type_named(self.elements.dtype).name, type_named(self.scales.dtype).name
        if (element, scale) == ("e2m1", "e4m3"):
            quantizer = Quantizer.nvfp4(float(self.tensor_scale))
        elif scale != "e8m0":
            raise TypeError(f"{element} elements with {scale} scales are neither MX nor NVFP4")
        elif self.tensor_scale != 1:
            raise Error("MX has no scale for the whole tensor")
        else:
            quantizer = Quantizer.mx(element, "floor")
        shape = list(self.elements.shape)
        axis = normalize_axis_index(self.axis, len(shape))
        shape[axis] = -(-shape[axis] // quantizer.block_length)
        if self.scales.shape != tuple(shape):
            raise Error(f"the scales must have the shape {tuple(shape)}, not {self.scales.shape}")
        return quantizer


@takes_tensors
def quantize_mx(
    x: ArrayLike,
    element: TypeLike,
    *,
    rule: MxRule = "floor",
    axis: int = -1,
    threads: int | None = None,
) -> Quantized:
    """MX: blocks of 32 elements of fp8, fp6 or fp4, each with a power of two for its scale.

    `floor` is the OCP's rule for the scale. Under `up`, no element saturates. The others give
    the bits of torchao's modes.
    """
    return _quantize(Quantizer.mx(type_named(element).name, rule), _widened(x), axis, threads)


@takes_tensors
def quantize_nvfp4(
    x: ArrayLike,
    *,
    tensor_scale: float | None = None,
    rule: Nvfp4Rule = "reciprocal",
    axis: int = -1,
    threads: int | None = None,
) -> Quantized:
    """NVFP4: blocks of 16 elements of fp4, each with an e4m3 scale, under one scale in f32.

    That one is by default the largest finite magnitude over 6 * 448. `rule` is the order of the
    operations, which moves ties; on finite values the default is torchao's.
    """
    values = _widened(x)
    if tensor_scale is None:
        quantizer = Quantizer.nvfp4_for(np.require(values, np.float32, "A").ravel("K"))
    else:
        quantizer = Quantizer.nvfp4(bits_of(tensor_scale, _F32, "tensor_scale").view("f4").item())
    return _quantize(quantizer.with_nvfp4_rule(rule), values, axis, threads)


def _reversed(x: Any) -> Any:
    """PyTorch's `T` is only for matrices."""
    return x.permute(*reversed(range(x.ndim))) if is_tensor(x) else x.T


def _widened(x: Any) -> Array:
    """As float32, which holds every narrower format exactly."""
    if getattr(x, "itemsize", 4) < 4 and type_named(x.dtype).is_float:
        x = cast(x, "f32")
    bits = bits_of(x, _F32, "x")
    return bits.view(f"{bits.dtype.byteorder}f4")


def _quantize(quantizer: Quantizer, values: Array, axis: int, threads: int | None) -> Quantized:
    rows = _rows(values, axis, quantizer.block_length)
    elements = np.empty(rows.shape, np.uint8)
    scales = np.empty((*rows.shape[:-1], rows.shape[-1] // quantizer.block_length), np.uint8)
    losses = Losses(*quantizer.quantize(rows.ravel(), elements.ravel(), scales.ravel(), threads))
    scales, length = typed(scales, Type(quantizer.scale_format)), values.shape[axis]
    if padding := rows.shape[-1] - length:
        # The padding of a block whose scale is NaN was counted too.
        losses = losses._replace(nan=losses.nan - padding * int(np.isnan(scales[..., -1]).sum()))
    elements = typed(elements[..., :length], Type(quantizer.element_format))
    elements, scales = np.moveaxis(elements, -1, axis), np.moveaxis(scales, -1, axis)
    return Quantized(elements, scales, axis, quantizer.tensor_scale, losses)


def _rows(array: Array, axis: int, block_length: int) -> Array:
    """Contiguous along `axis`, which comes last and is padded with zeros to whole blocks."""
    rows = np.moveaxis(array, normalize_axis_index(axis, array.ndim), -1)
    if padding := -rows.shape[-1] % block_length:
        rows = np.pad(rows, [(0, 0)] * (rows.ndim - 1) + [(0, padding)])
    return np.require(rows, rows.dtype.newbyteorder("="), ["C", "A"])
