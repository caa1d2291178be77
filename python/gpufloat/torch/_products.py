"""PyTorch's matrix products, on a chip's matrix unit or its fma."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import torch

from .._cast import Rounding
from .._instruction import Instruction
from .._matmul import matmul
from .._native import Error, Matmul
from .._types import as_text, type_named
from ._calculation import FLOATS, Calculation, Unmodelled

# Without `use_fast_accum`, an H200 added its fp8 sums to a total in f32 after so many products.
_HOPPERS_PROMOTION = 128


@lru_cache(maxsize=64)
def _instruction(chip: str, a: str, b: str) -> Instruction:
    try:
        if a == b and a in ("f32", "f64"):
            return Instruction("fma", chip, types=a)
        return Instruction(Matmul.for_formats(chip, a, b, None).name, chip)
    except Error as error:
        raise Unmodelled(str(error)) from None


def _tf32_rounding(calculation: Calculation) -> Rounding | None:
    """How f32 factors become tf32, if they do. Only Hopper's way was captured."""
    card = calculation.card
    if torch.backends.cuda.matmul.fp32_precision != "tf32":
        return None
    if card.target == "gfx942":
        return "toward-zero"
    if card.target == "gfx950":
        raise Unmodelled("tf32 is made of bf16 products there")
    if card.backend != "cuda" or card.capability < (8, 0):
        return None
    return "nearest-away" if card.capability < (9, 0) else "nearest-even"


def _sums(
    calculation: Calculation, a: torch.Tensor, b: torch.Tensor, promotion: int | None = None
) -> torch.Tensor:
    """In f32 or f64, before any scale, bias or rounding to the result's type."""
    if a.dtype == torch.float16 and torch.backends.cuda.matmul.allow_fp16_accumulation:
        raise Unmodelled("with allow_fp16_accumulation")
    rounding = _tf32_rounding(calculation) if a.dtype == torch.float32 else None
    formats = ["tf32" if rounding else type_named(x.dtype).name for x in (a, b)]
    instruction = _instruction(calculation.card.name, *formats)
    if instruction.evidence == "bounded":
        raise Unmodelled("the chip's matrix unit is unknown")
    how = f"{instruction.listing[0]} with k ascending"
    how += f", from inputs rounded {rounding}" if rounding else ""
    how += f", promoted every {promotion}" if promotion else ""
    calculation.note(f"{how} (the BLAS may choose otherwise)", "inferred")
    return matmul(
        a,
        b,
        instruction=instruction,
        input_rounding=rounding,
        promotion=promotion,
        threads=torch.get_num_threads(),
    )


def _check_shapes(rank: int, a: torch.Tensor, b: torch.Tensor) -> None:
    """What does not fit goes to the CPU's kernel, which says why in PyTorch's own words."""
    if not a.ndim == b.ndim == rank or (*a.shape[:-2], a.shape[-1]) != tuple(b.shape[:-1]):
        raise Unmodelled("the shapes do not fit")


def _product(
    rank: int,
    calculation: Calculation,
    a: torch.Tensor,
    b: torch.Tensor,
    out_dtype: torch.dtype | None = None,
) -> torch.Tensor:
    return _added_product(rank, calculation, None, a, b, out_dtype)


def _added_product(
    rank: int,
    calculation: Calculation,
    c: torch.Tensor | None,
    a: torch.Tensor,
    b: torch.Tensor,
    out_dtype: torch.dtype | None = None,
    beta: float = 1,
    alpha: float = 1,
) -> torch.Tensor:
    """The finished sum is scaled and added to c in its own precision, and then rounded once."""
    _check_shapes(rank, a, b)
    dtype = out_dtype or a.dtype
    is_mixed = a.dtype != b.dtype or (c is not None and c.dtype not in (a.dtype, dtype))
    widest = torch.promote_types(a.dtype, torch.float32) if a.dtype in FLOATS else None
    if is_mixed or widest is None or dtype not in (a.dtype, widest):
        raise Unmodelled("in these dtypes")
    sums = _sums(calculation, a, b) if alpha else a.new_zeros(*a.shape[:-1], b.shape[-1])
    if c is not None and beta:
        start = "c" if beta == 1 else f"torch.mul({FLOATS[widest]}(c), {as_text(beta)})"
        expression = f"torch.add_scaled({start}, a, {as_text(alpha)})"
        sums = calculation.evaluate(expression, a=sums.to(widest), c=c.expand(sums.shape))
    elif alpha not in (0, 1):
        sums = calculation.evaluate(f"torch.mul(a, {as_text(alpha)})", a=sums)
    return calculation.cast(sums, dtype)


def _scaled_mm(
    calculation: Calculation,
    a: torch.Tensor,
    b: torch.Tensor,
    scale_a: torch.Tensor,
    scale_b: torch.Tensor,
    bias: torch.Tensor | None = None,
    scale_result: Any = None,
    out_dtype: torch.dtype | None = None,
    use_fast_accum: bool = False,
) -> torch.Tensor:
    _check_shapes(2, a, b)
    if not all(str(x.dtype).startswith("torch.float8_e") for x in (a, b)):
        raise Unmodelled("with factors that are not fp8")
    if out_dtype not in FLOATS or scale_result is not None:
        raise Unmodelled("with a result in fp8, or a scale for it")
    shapes = scale_a.shape, scale_b.shape
    if not scale_a.dtype == scale_b.dtype == torch.float32:
        raise Unmodelled("with block scales")
    if scale_a.numel() == scale_b.numel() == 1:
        expression = "torch.mul(a, b * c)"
        scale_a, scale_b = scale_a.reshape(()), scale_b.reshape(())
    elif shapes == ((a.shape[0], 1), (1, b.shape[1])):
        expression = "torch.mul(a * b, c)"
    else:
        raise Unmodelled("with block scales")
    capability = calculation.card.capability if calculation.card.backend == "cuda" else None
    if capability == (8, 9) and not use_fast_accum:
        raise Unmodelled("how often Ada's sums are promoted is unknown")
    promotion = _HOPPERS_PROMOTION if capability == (9, 0) and not use_fast_accum else None
    sums = _sums(calculation, a, b, promotion)
    sums = calculation.evaluate(expression, a=sums, b=scale_a, c=scale_b)
    if bias is not None:
        sums = calculation.evaluate("torch.add(a, b)", a=sums, b=bias.expand(sums.shape))
    return calculation.cast(sums, out_dtype)


PRODUCTS: dict[str, Callable[..., torch.Tensor]] = {
    "mm": partial(_product, 2),
    "bmm": partial(_product, 3),
    "addmm": partial(_added_product, 2),
    "baddbmm": partial(_added_product, 3),
    "_scaled_mm": _scaled_mm,
}
