"""What ran while a chip stood in for PyTorch's or Triton's, and how well each part is known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ._reports import Report

_STRONGEST_FIRST = "exhaustive", "sampled", "documented", "inferred", "bounded", "none"


def weakest(levels: Iterable[str]) -> str:
    return max(levels, key=_STRONGEST_FIRST.index)


def table(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows)


class Operation(NamedTuple):
    """One of PyTorch's operations on some types, or a Triton kernel."""

    name: str
    evidence: str
    """A level of evidence, or `none` if it was left to the CPU."""
    how: str

    @property
    def is_modelled(self) -> bool:
        return self.evidence not in ("bounded", "none")


class Ledger:
    """It fills as the work goes on, and prints as a table."""

    chip: str
    """The target's name, such as `sm_90a`."""
    operations: Counter[Operation]
    """How often each ran, in the order of their first calls. What rounds nothing is left out."""
    launches: list[Report]
    """The report of each launch of a Triton kernel."""
    comparisons: list[Report]
    """How each of those differed on another chip, if one was named."""

    def __init__(self, chip: str) -> None:
        self.chip, self.operations, self.launches, self.comparisons = chip, Counter(), [], []

    @property
    def unmodelled(self) -> list[Operation]:
        """Those whose results are not the chip's."""
        return [operation for operation in self.operations if not operation.is_modelled]

    def __repr__(self) -> str:
        if not self.operations:
            return f"Nothing has been computed for {self.chip}."
        rows = [(it.name, calls, it.evidence, it.how) for it, calls in self.operations.items()]
        if names := dict.fromkeys(operation.name for operation in self.unmodelled):
            verdict = f"These are not the bits of {self.chip}. Not modelled: {', '.join(names)}."
        else:
            level = weakest(operation.evidence for operation in self.operations)
            verdict = f"All of these are modelled for {self.chip}. The weakest is {level}."
        return table([("operation", "calls", "evidence", "how"), *rows]) + "\n\n" + verdict
