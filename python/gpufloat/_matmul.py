"""Matrix products, as a chip's matrix unit computes them."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._cast import Rounding, cast
from ._instruction import Instruction
from ._native import Error, Matmul, Type
from ._progress import Progress
from ._quantize import Quantized
from ._tensors import takes_tensors
from ._types import Array, TypeLike, bits_of, raw_dtype, type_named, typed
from ._warnings import warn_of

_MULTIPLY = Instruction("mul.f32", "ieee")


@takes_tensors
def matmul(
    a: ArrayLike | Quantized,
    b: ArrayLike | Quantized,
    c: ArrayLike | None = None,
    *,
    chip: str | None = None,
    instruction: Instruction | None = None,
    preset: str | None = None,
    input_rounding: Rounding | None = None,
    promotion: int | None = None,
    split_k: int | None = None,
    dtype: TypeLike | None = None,
    threads: int | None = None,
) -> Any:
    """`a @ b + c`, by one instruction after another along K. Shapes are as for `numpy.matmul`.

    Give one of `chip`, whose instruction is chosen by the dtypes; `instruction`; and `preset`, the
    name of one of PyTorch's calls. For the plain product, the instruction is
    `Instruction("fma", chip)`. `input_rounding` rounds operands of another format into the
    instruction's. `promotion` adds the sum to a total in f32 after so many products, `split_k`
    cuts K into so many parts, and `dtype` is what the result is rounded to at the end.

    Where the instruction's real bits are unknown, there is a `StandInWarning`.
    """
    for name, count in ("promotion", promotion), ("split_k", split_k):
        if count is not None and count < 1:
            raise Error(f"{name} must be at least 1, not {count}")
    output = None if dtype is None else type_named(dtype).name
    scale = _MULTIPLY(*(getattr(x, "tensor_scale", 1) for x in (a, b)))
    if scale != 1 and c is not None:
        raise Error("c would be scaled by NVFP4's tensor scales too: add it afterwards")
    plan = _plan(a, b, chip, instruction, preset)
    warn_of(plan.stand_in)
    plan = plan.with_choices(input_rounding, promotion, split_k, output if scale == 1 else None)
    left = _Factor.of("a", a, plan.types[0], plan.scale_type, input_rounding)
    right = _Factor.of("b", b, plan.types[1], plan.scale_type, input_rounding)
    product = _product(plan, left, right, c, threads)
    if scale == 1:
        return product
    product = _MULTIPLY(product, scale, threads=threads)
    if output is None:
        return product
    return cast(product, output, overflow="satfinite" if Type(output).bits <= 8 else "ieee")


def _plan(
    a: Any, b: Any, chip: str | None, instruction: Instruction | None, preset: str | None
) -> Matmul:
    match chip, instruction, preset:
        case None, None, str(preset):
            return Matmul.preset(preset)
        case None, Instruction() as instruction, None:
            return Matmul(instruction._program)
        case str(chip), None, None:
            scale = type_named(a.scales.dtype).name if isinstance(a, Quantized) else None
            return Matmul.for_formats(chip, _format("a", a).name, _format("b", b).name, scale)
    raise TypeError("matmul needs just one of chip=NAME, preset=NAME and instruction=Instruction")


def _format(name: str, x: Any) -> Type:
    dtype = np.asarray(x.elements if isinstance(x, Quantized) else x).dtype
    if not type_named(dtype).is_float:
        raise TypeError(f"{name} is {dtype.name}: cast it, or view it as the format that it holds")
    return type_named(dtype)


@dataclass(frozen=True)
class _Factor:
    """One side of a product, as raw bits."""

    elements: Array
    kind: Type
    scales: Array | None

    @classmethod
    def of(
        cls, name: str, x: Any, kind: Type, scale: Type | None, rounding: Rounding | None
    ) -> "_Factor":
        if isinstance(x, Quantized) != (scale is not None):
            has = "takes block scales, so quantise" if scale else "has no scales, so dequantise"
            raise TypeError(f"the instruction {has} {name} first")
        if scale is None:
            kind = kind if rounding is None else _format(name, x)
            return cls(bits_of(x, kind, name), kind, None)
        x._quantizer()
        along = x.elements.ndim - 1 if name == "a" else max(x.elements.ndim - 2, 0)
        if x.axis % x.elements.ndim != along:
            raise Error(f"the blocks of {name} must lie along K: quantise it with axis={along}")
        scales = bits_of(x.scales, scale, f"the scales of {name}")
        return cls(bits_of(x.elements, kind, name), kind, scales)

    def as_matrices(self, missing_axis: int) -> "_Factor":
        """A vector becomes one row or one column."""
        if self.elements.ndim > 1:
            return self
        scales = None if self.scales is None else np.expand_dims(self.scales, missing_axis)
        return _Factor(np.expand_dims(self.elements, missing_axis), self.kind, scales)

    def at(self, stack: tuple[int, ...], index: tuple[int, ...]) -> tuple[Array, str, Array | None]:
        scales = None if self.scales is None else _matrix(self.scales, stack, index)
        return _matrix(self.elements, stack, index), self.kind.name, scales


def _product(plan: Matmul, a: _Factor, b: _Factor, c: ArrayLike | None, threads: int | None) -> Any:
    left, right = a.elements.shape, b.elements.shape
    if not left or not right or left[-1] != right[-2:][0]:
        raise Error(f"a is {left} and b is {right}, but a needs as many columns as b has rows")
    stack = np.broadcast_shapes(left[:-2], right[:-2])
    shape = stack + left[-2:-1] + right[1:][-1:]
    a, b = a.as_matrices(0), b.as_matrices(1)
    *_, c_kind, kind = plan.types
    product = np.empty((*stack, a.elements.shape[-2], b.elements.shape[-1]), raw_dtype(kind))
    starts = None
    if c is not None:
        starts = bits_of(c, c_kind, "c")
        try:
            starts = np.broadcast_to(starts, shape).reshape(product.shape)
        except ValueError:
            raise Error(f"c is {starts.shape}, but the product is {shape}") from None
    with Progress(f"matmul of {left} and {right}") as progress:

        def show(fraction: float) -> None:
            progress.show((done + fraction) / math.prod(stack))

        for done, index in enumerate(np.ndindex(stack)):  # noqa: B007
            start = None if starts is None else _matrix(starts, stack, index)
            plan.run((a.at(stack, index), b.at(stack, index)), start, product[index], threads, show)
            show(1)
    return typed(product.reshape(shape), kind)


def _matrix(array: Array, stack: tuple[int, ...], index: tuple[int, ...]) -> Array:
    """One of a broadcast stack, copied only if it lies neither by rows nor by columns."""
    matrix = np.broadcast_to(array, stack + array.shape[-2:])[index]
    order: Literal["C", "F"] = "F" if matrix.flags.f_contiguous else "C"
    native: Array = np.require(matrix, matrix.dtype.newbyteorder("="), [order, "A"])
    return native
