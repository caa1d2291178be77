"""Whole kernels, launched on NumPy's arrays in place."""

import json
import operator
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias, Unpack

import numpy as np

from . import _native
from ._native import Error, Program
from ._reports import Report
from ._source import Options, Source, as_kernel, encoded, native_text
from ._types import Array, as_text, is_untyped, raw_view, type_named
from ._warnings import warn_of

Argument: TypeAlias = Array | np.generic | int | float | str | None
Sizes: TypeAlias = int | Sequence[int]


class Kernel:
    """A kernel in CUDA or PTX on one chip, checked once. Call it as CuPy's `RawKernel` is called.

    It pickles, and releases the GIL while it runs. Of the options, PTX takes only `contract`.
    """

    def __init__(self, source: Source, chip: str, **options: Unpack[Options]) -> None:
        self._source = as_kernel(source) if isinstance(source, str) else source
        self._chip, self._options = Program.target(chip), options
        self._kernel = _native.Kernel(native_text(self._source), chip, encoded(options))

    @property
    def name(self) -> str:
        """Its name in the PTX."""
        return self._kernel.name

    @property
    def chip(self) -> str:
        """The target's name, such as `sm_90a`."""
        return self._chip

    @property
    def explicit_ptx(self) -> str:
        """The PTX with each of ptxas's choices written out, line for line."""
        return self._kernel.explicit_ptx

    def __call__(
        self,
        grid: Sizes,
        block: Sizes,
        args: Sequence[Argument] = (),
        *,
        shared_mem: int = 0,
        variables: Mapping[str, Argument] | None = None,
        births: bool = False,
        seed: int = 0,
        max_steps: int | None = None,
        threads: int | None = None,
    ) -> Report:
        """Runs every block, and says how well the results are known.

        An array is a pointer to its first element, and None is null. One of Python's numbers is
        read as its parameter's type, while one of NumPy's must have that type. `variables` fills
        `__constant__` and `__device__` variables by name. `births` lists each line where a NaN, an
        infinity or a flush was born, and `seed` chooses another order for atomics.
        """
        if isinstance(args, np.ndarray | str):
            raise TypeError("args is a tuple of the kernel's arguments, such as (x,)")
        given: list[tuple[str | None, str | tuple[Array, bool]]]
        given = [(None, _passed(value, f"p{place}")) for place, value in enumerate(args)]
        given += [(name, _passed(value, name)) for name, value in (variables or {}).items()]
        shape = _sizes(grid, "grid"), _sizes(block, "block"), _count(shared_mem, "shared_mem")
        limit = None if max_steps is None else _count(max_steps, "max_steps", 64)
        text, data = self._kernel.run(
            shape, given, (_count(seed, "seed", 64), limit, births), threads
        )
        report = Report(text, json.loads(data))
        if report.data["evidence"] == "bounded":
            warn_of(f"the real bits are unknown: {report.data['basis']}")
        return report

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._options), (self._source, self._chip)

    def __repr__(self) -> str:
        return f"Kernel({self.name!r}, {self._chip!r})"


def _count(value: int, what: str, bits: int = 32) -> int:
    if not 0 <= operator.index(value) < 2**bits:
        raise Error(f"{what} must be from 0 to 2^{bits} - 1, not {value}")
    return operator.index(value)


def _sizes(sizes: Sizes, what: str) -> tuple[int, ...]:
    given = [_count(size, f"a size of the {what}") for size in np.atleast_1d(sizes).tolist()]
    if not 1 <= len(given) <= 3:
        raise Error(f"the {what} has one to three sizes, not {len(given)}")
    return (*given, 1, 1)[:3]


def _passed(value: Any, name: str) -> str | tuple[Array, bool]:
    """Text as the command takes it, or an array and whether it may be written."""
    if value is None:
        return "null"
    if is_untyped(value):
        return as_text(value)
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"{name} is a {type(value).__name__}: give a NumPy array, a number or None")
    array = np.asarray(value)
    if isinstance(value, np.generic) and not array.dtype.names and array.dtype.kind not in "bc":
        return f"{type_named(array.dtype).name}:{int(raw_view(array)):#x}"
    if isinstance(value, np.bool_):
        return str(int(value))
    runs_backward = any(
        step < 0 and size > 1 for step, size in zip(array.strides, array.shape, strict=True)
    )
    if array.dtype.hasobject or not array.dtype.isnative or runs_backward:
        raise TypeError(f"{name} must hold plain numbers, forward and in the host's byte order")
    return array, array.flags.writeable
