"""From one type to another, and fp4 in pairs."""

from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._instruction import Instruction
from ._native import Error, Type
from ._tensors import takes_tensors
from ._types import Array, TypeLike, bits_of, type_named, typed
from ._warnings import warn_of

Rounding: TypeAlias = Literal[
    "nearest-even", "nearest-away", "toward-zero", "up", "down", "stochastic"
]
Overflow: TypeAlias = Literal["ieee", "saturate", "satfinite"]

# As the chip `ieee` spells them.
_ROUNDINGS = {
    "nearest-even": ".rn",
    "nearest-away": ".rna",
    "toward-zero": ".rz",
    "up": ".rp",
    "down": ".rm",
    "stochastic": ".rs",
}
_OVERFLOWS = {"ieee": "", "saturate": ".saturate", "satfinite": ".satfinite"}

_FP4 = Type("e2m1")


@takes_tensors
def cast(
    x: ArrayLike,
    to: TypeLike,
    *,
    rounding: Rounding | None = None,
    overflow: Overflow = "ieee",
    ftz: bool = False,
    random: ArrayLike | None = None,
    chip: str | None = None,
    source: TypeLike | None = None,
    out: ArrayLike | None = None,
    threads: int | None = None,
) -> Any:
    """Rounds each element once, into the type `to`.

    The default rounding is to nearest even, or for an integer toward zero. A stochastic one takes
    32 bits for each element from `random`. With `chip`, the cast is that chip's own, and the chip
    makes these choices; where they are unknown, there is a `StandInWarning`. `source` names the
    type of `x`, where `x` holds raw bits.
    """
    if source is None:
        x = np.asarray(x)
        source = x.dtype
    if (rounding == "stochastic") != (random is not None):
        raise Error('rounding="stochastic" and random= go together')
    # Only a dtype with fields cannot be hashed, and none of those is a type of ours.
    instruction = _instruction(source, to, rounding, overflow, ftz, chip)  # type: ignore[arg-type]
    if chip is not None:
        warn_of(instruction._program.stand_in)
    if out is None and random is None:
        result = instruction._on_plain((x,), threads)
        if result is not None:
            return result
    operands = (x,) if random is None else (x, random)
    return instruction(*operands, out=out, threads=threads)


# `typed`, since a dtype equals its own name and other strings too.
@lru_cache(maxsize=256, typed=True)
def _instruction(
    source: TypeLike,
    to: TypeLike,
    rounding: Rounding | None,
    overflow: Overflow,
    ftz: bool,
    chip: str | None,
) -> Instruction:
    origin, target = type_named(source), type_named(to)
    if not origin.is_float and not target.is_float:
        raise Error(
            f"a cast needs a floating-point format: {origin.name} and {target.name} are none"
        )
    if chip is None:
        modifiers = _modifiers(target, rounding, overflow) + (".ftz" if ftz else "")
        return Instruction(f"cvt{modifiers}.{target.name}.{origin.name}", "ieee")
    if rounding is not None or overflow != "ieee":
        raise Error("a chip's cast has its own rounding and overflow: name an Instruction instead")
    return Instruction(f"{target.name}(x)", chip, types=origin.name, ftz=ftz)


def _modifiers(target: Type, rounding: Rounding | None, overflow: Overflow) -> str:
    rounding = rounding or ("nearest-even" if target.is_float else "toward-zero")
    for what, name, known in ("rounding", rounding, _ROUNDINGS), ("overflow", overflow, _OVERFLOWS):
        if name not in known:
            raise Error(f"unknown {what} {name!r}; it is one of {', '.join(known)}")
    # A cast to an integer always saturates.
    return _ROUNDINGS[rounding] + (_OVERFLOWS[overflow] if target.is_float else "i")


@takes_tensors
def pack_fp4(x: ArrayLike) -> Any:
    """Two e2m1 values in each byte along the last axis, the first in the low bits: `e2m1x2`."""
    bits = bits_of(x, _FP4, "x")
    if bits.ndim == 0 or bits.shape[-1] % 2:
        raise Error(f"fp4 is packed in pairs along the last axis, but the shape is {bits.shape}")
    if bits.max(initial=0) >> _FP4.bits:
        raise Error(f"{bits.max():#x} does not fit the 4 bits of e2m1")
    return bits[..., 0::2] | bits[..., 1::2] << _FP4.bits


@takes_tensors
def unpack_fp4(packed: ArrayLike) -> Array:
    """Undoes `pack_fp4`."""
    pairs = np.atleast_1d(packed)
    if pairs.dtype != np.uint8:
        raise TypeError(f"packed fp4 must be uint8, not {pairs.dtype.name}")
    bits = np.stack([pairs & 0xF, pairs >> _FP4.bits], axis=-1)
    unpacked: Array = typed(bits.reshape(*pairs.shape[:-1], 2 * pairs.shape[-1]), _FP4)
    return unpacked
