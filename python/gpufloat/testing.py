"""Assertions for pytest and its like."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._instruction import Instruction
from ._native import Type
from ._reports import explain
from ._tensors import takes_tensors
from ._types import bits_of, holds, is_untyped, type_named

__all__ = ["assert_bits_equal"]


@takes_tensors
def assert_bits_equal(
    actual: ArrayLike,
    expected: ArrayLike,
    *,
    instruction: Instruction | None = None,
    operands: Sequence[ArrayLike] = (),
) -> None:
    """Fails unless every bit agrees, so that the two zeros differ and so do NaN payloads.

    Either side may hold raw bits. `expected` may be one value for all, and Python's numbers in it
    are rounded into the type of `actual`. Given the instruction and the operands that `expected`
    came from, the message also explains that case step by step.
    """
    __tracebackhide__ = True
    actual = np.asarray(actual)
    kind = type_named(actual.dtype)
    if not is_untyped(expected) and not isinstance(expected, list | tuple):
        expected = np.asarray(expected)
        if actual.dtype.kind == "u" and actual.itemsize == expected.itemsize:
            kind = type_named(expected.dtype)
        if not holds(expected, kind):
            raise AssertionError(f"the dtypes differ: {actual.dtype}, expected {expected.dtype}")
    got, wanted = bits_of(actual, kind, "actual"), bits_of(expected, kind, "expected")
    if wanted.shape not in (got.shape, ()):
        raise AssertionError(f"the shapes differ: {got.shape}, expected {wanted.shape}")
    differs = got != wanted
    if not differs.any():
        return

    index = tuple(map(int, np.unravel_index(differs.argmax(), got.shape)))
    first, second = int(got[index]), int(np.broadcast_to(wanted, got.shape)[index])
    lines = [
        f"{np.count_nonzero(differs)} of {got.size} {kind.name} elements differ. "
        f"The first is at {list(index)}:",
        f"  actual    {kind.show(first)}",
        f"  expected  {kind.show(second)}",
        _difference(kind, first, second),
    ]
    if instruction is not None:
        vectors = instruction._inputs(operands, {})
        case = [np.broadcast_to(v, got.shape + v.shape[-1:])[index].squeeze() for v in vectors]
        lines += ["", explain(instruction, *case).text]
    raise AssertionError("\n".join(lines).rstrip())


def _difference(kind: Type, actual: int, expected: int) -> str:
    classes = [kind.classify(actual), kind.classify(expected)]
    if classes[0] is None or classes[1] is None:
        return f"They differ in the bits {actual ^ expected:#x}."
    nans = sum(str(name).endswith("-nan") for name in classes)
    if nans == 2:
        return "Both are NaN, with different signs or payloads."
    if nans == 1:
        return "Only one is NaN."
    if classes == ["zero", "zero"]:
        return "They are zeros of opposite signs."
    if "infinite" in classes and classes[0] != classes[1]:
        return "Only one is infinite: one side may saturate where the other overflows."
    if "zero" in classes and "subnormal" in classes:
        return "One is subnormal and the other zero: one side may flush."
    distance = abs(_rank(kind, actual) - _rank(kind, expected))
    hint = ": they may have been rounded differently" if distance == 1 else ""
    return f"They are {distance} ulp apart{hint}."


def _rank(kind: Type, bits: int) -> int:
    """The steps from zero to a value. A scale has no sign."""
    sign = 0 if kind.name == "e8m0" else 1 << kind.bits - 1
    return sign - bits if bits & sign else bits
