"""One of PyTorch's operations, as it is worked out by a chip's instructions."""

from functools import lru_cache
from typing import Any

import torch

from .._card import Card
from .._instruction import Instruction
from .._ledger import weakest
from .._native import Error
from .._tensors import array_of, tensor_of

FLOATS = {torch.float64: "f64", torch.float32: "f32", torch.float16: "f16", torch.bfloat16: "bf16"}
# What a float is converted to on its way into each integer. Then the low bits are kept.
_INTEGERS = {
    torch.int64: "s64",
    torch.int32: "s32",
    torch.int16: "s32",
    torch.int8: "s32",
    torch.uint8: "s64",
}


class Unmodelled(Exception):
    """Says why an operation is left to the CPU."""


class Calculation:
    """It keeps the evidence of each step, and what a reader should know of them."""

    def __init__(self, card: Card) -> None:
        self.card = card
        self._steps: dict[str, str] = {}

    @property
    def evidence(self) -> str:
        # PyTorch's source says what is computed, but no capture shows that a card then does so.
        return weakest(["documented", *self._steps.values()])

    @property
    def how(self) -> str:
        return "; ".join(self._steps)

    def note(self, step: str, evidence: str) -> None:
        self._steps[step] = evidence

    def evaluate(
        self, expression: str, out: torch.Tensor | None = None, **operands: torch.Tensor
    ) -> torch.Tensor:
        types = tuple((name, FLOATS[x.dtype]) for name, x in operands.items())
        instruction, steps = _resolved(expression, self.card.name, types)
        self._steps |= steps
        arrays: dict[str, Any] = {name: array_of(x) for name, x in operands.items()}
        if out is None:
            return tensor_of(instruction(**arrays))
        instruction(out=array_of(out), **arrays)
        return out

    def cast(self, x: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
        """As in PyTorch's kernels, the way to and from a narrower float is through f32."""
        if x.dtype == dtype:
            return x
        if x.dtype.is_complex or dtype.is_complex:
            raise Unmodelled("complex numbers")
        if x.dtype not in FLOATS:
            self.note("a conversion that every device makes alike", "documented")
            return self.cast(x.to(dtype if dtype == torch.float64 else torch.float32), dtype)
        if dtype in FLOATS:
            return self.evaluate(f"{FLOATS[dtype]}(f32(a))", a=x)
        if dtype in _INTEGERS:
            wide = "a" if x.dtype == torch.float64 else "f32(a)"
            return self.evaluate(f"{_INTEGERS[dtype]}({wide})", a=x).to(dtype)
        if not dtype.is_floating_point:
            raise Unmodelled(f"a cast to {dtype}")
        self.note("PyTorch's own rounding to fp8, which its CPU kernel shares", "inferred")
        return self.cast(x, torch.float32).to(dtype)


@lru_cache(maxsize=1024)
def _resolved(
    expression: str, chip: str, types: tuple[tuple[str, str], ...]
) -> tuple[Instruction, dict[str, str]]:
    """The instruction, and its steps with their evidence."""
    try:
        instruction = Instruction(expression, chip, types=dict(types))
    except Error as error:
        raise Unmodelled(str(error)) from None
    if "bf16" in expression + str(types) and any("::cvt" in it for it in instruction.listing):
        # The chip has no cast for bf16. Software rounds as ours does, but has its own NaNs.
        wide = tuple((name, kind.replace("bf16", "f32")) for name, kind in types)
        rest = expression.replace("bf16", "f32")
        steps = {} if rest == "f32(f32(a))" else _resolved(rest, chip, wide)[1]
        return instruction, steps | {"bf16 in software, whose NaNs may differ": "inferred"}
    if instruction.evidence == "bounded":
        raise Unmodelled("the chip's own bits are unknown, or no compiler for it was found")
    own = [name for name in dict.fromkeys(instruction.listing) if _is_arithmetic(name)]
    how = ", ".join(own or instruction.listing) or "a copy"
    if instruction.compiler:
        how += f", through {instruction.compiler}"
    doubts = [note for note in instruction.notes if note.startswith("Unsure") and "PyTorch" in note]
    return instruction, {how: instruction.evidence} | dict.fromkeys(doubts, "inferred")


def _is_arithmetic(name: str) -> bool:
    return not any(word in name for word in ("cvt", "setp", "select", "cmp"))
