"""Why a result is what it is, and where two instructions differ."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._instruction import Instruction
from ._native import Error, Type
from ._source import Options, Source, compiled
from ._tensors import takes_tensors
from ._types import as_text, is_untyped, vectors_of

Scalar: TypeAlias = int | float | str | np.generic


@dataclass(frozen=True)
class Report:
    """An answer, as the command gives it."""

    text: str
    """What the command prints. The report prints as this too."""
    data: Any
    """What the command prints with `--json`, parsed."""

    def __repr__(self) -> str:
        return self.text.rstrip()


def compilers() -> Report:
    """The CUDA compilers that were found, in the order in which they are tried."""
    text, data = _native.compilers()
    return Report(text, json.loads(data))


@takes_tensors
def explain(
    source: Source | Instruction,
    /,
    *operands: ArrayLike,
    chip: str | Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Report:
    """One case, step by step: the true value, the dropped bits and the rule that decided.

    `chip` is one chip, several, or `"all"`. By default it is an `Instruction`'s own, and otherwise
    a handful of those that can run it.
    """
    if isinstance(source, Instruction):
        chip, options, source = chip or source.chip, source.options | options, source.source
    chips = chip if chip is None or isinstance(chip, str) else ",".join(chip)
    program = compiled(source, chips, options)
    declared = zip(operands, program.operands, strict=False)
    texts = [f"{operand[0]}={_text(value, *operand)}" for value, operand in declared]
    # The library refuses any that are left over, and says what it takes.
    text, data = program.explain(texts + list(map(str, operands[len(texts) :])))
    return Report(text, json.loads(data))


@takes_tensors
def diff(
    a: Instruction,
    b: Instruction,
    /,
    *,
    where: Mapping[str, Scalar | tuple[Scalar, Scalar]] | None = None,
    samples: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Report:
    """Searches for operands on which two instructions differ, and sorts the finds by cause.

    `where` holds an operand of `a` at a value, or within `(low, high)` without `high`. Up to 2^32
    cases the search is complete; beyond that, or beyond `samples`, it is a sample aimed at ties.
    """
    if not isinstance(a, Instruction) or not isinstance(b, Instruction):
        raise TypeError("diff compares two Instructions; for two arrays, see assert_bits_equal")
    kinds, ranges = {name: kind for name, kind, _ in a._program.operands}, []
    for name, span in (where or {}).items():
        if name not in kinds:
            raise Error(f"unknown operand {name!r}; the operands are {', '.join(kinds)}")
        ends = span if isinstance(span, tuple) else (span,)
        ranges.append(f"{name}=" + "..".join(_text(end, name, kinds[name]) for end in ends))
    text, data = a._program.diff(b._program, ranges, samples, seed, threads)
    return Report(text, json.loads(data))


def _text(value: ArrayLike, name: str, kind: Type, length: int | None = None) -> str:
    if is_untyped(value):
        return as_text(value)
    bits = vectors_of(value, kind, length, f"operand {name}")
    if bits.ndim > 1:
        raise TypeError(f"operand {name} must be one case, not an array of shape {np.shape(value)}")
    return ":".join(map(hex, bits.tolist()))
