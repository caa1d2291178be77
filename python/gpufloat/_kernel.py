"""Whole kernels, launched on arrays or tensors in place."""

import json
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._native import Error, Program
from ._reports import Report
from ._source import Options, Source, as_kernel, encoded, native_text
from ._tensors import takes_tensors
from ._types import Array, as_text, is_untyped, raw_view, type_named
from ._warnings import warn_of


@dataclass(frozen=True)
class TensorMap:
    """An array as TMA sees it. The other fields are those of the Rust library's `TensorMap`."""

    array: Array | None
    kind: str
    shape: Sequence[int]
    strides: Sequence[int]
    box_shape: Sequence[int]
    swizzle: int
    fills_with_nan: bool
    is_padded: bool


Argument: TypeAlias = ArrayLike | TensorMap | None
Sizes: TypeAlias = int | Sequence[int]
Element: TypeAlias = tuple[ArrayLike, int | Sequence[int]]
_Buffer: TypeAlias = tuple[Array, bool, tuple[str, Sequence[int]] | None]
_Launch: TypeAlias = tuple[Sequence[int], Sequence[int], int, int, int | None, bool]


class Kernel:
    """A kernel on one chip, checked once. Call it as CuPy's `RawKernel` is called.

    It pickles, and releases the GIL while it runs. Of the options, PTX takes only `contract`, and
    AMD's assembly only `mode`.
    """

    def __init__(self, source: Source, chip: str, **options: Unpack[Options]) -> None:
        self._source = as_kernel(source) if isinstance(source, str) else source
        self._chip, self._options = Program.target(chip), options
        self._kernel = _native.Kernel(native_text(self._source), chip, encoded(options))

    @property
    def name(self) -> str:
        """Its name in the PTX or the assembly."""
        return self._kernel.name

    @property
    def chip(self) -> str:
        """The target's name, such as `sm_90a`."""
        return self._chip

    @property
    def explicit_ptx(self) -> str:
        """The PTX with each of ptxas's choices written out, line for line; or AMD's assembly."""
        return self._kernel.explicit_ptx

    @takes_tensors
    def __call__(
        self,
        grid: Sizes,
        block: Sizes,
        args: Sequence[Argument] = (),
        *,
        shared_mem: int = 0,
        variables: Mapping[str, Argument] | None = None,
        births: bool = False,
        why: Element | None = None,
        seed: int = 0,
        max_steps: int | None = None,
        threads: int | None = None,
    ) -> Report:
        """Runs every block, and says how well the results are known.

        An array is a pointer to its first element, and None is null. One of Python's numbers is
        read as its parameter's type, while one of NumPy's must have that type. `variables` fills
        `__constant__` and `__device__` variables by name. `births` lists each line where a NaN, an
        infinity or a flush was born, and `seed` chooses another order for atomics. `why=(y, 3)`
        shows the operations that made `y[3]`; the array may also be named by its place in `args`.
        """
        launch = _launch(grid, block, shared_mem, (seed, max_steps, births))
        report = self._run(launch, args, variables, why, None, threads)
        if report.data["evidence"] == "bounded":
            warn_of(f"the real bits are unknown: {report.data['basis']}")
        return report

    @takes_tensors
    def compare(
        self,
        other: "Kernel",
        grid: Sizes,
        block: Sizes,
        args: Sequence[Argument] = (),
        *,
        shared_mem: int = 0,
        other_launch: tuple[Sizes, Sizes, int] | None = None,
        variables: Mapping[str, Argument] | None = None,
        why: Element | None = None,
        max_steps: int | None = None,
        threads: int | None = None,
    ) -> Report:
        """Runs both on copies of the arguments, and says how far their outputs differ.

        It names the first operation at which they part, for the element that `why` names or else
        for the worst. `other_launch` is the other's grid, block and shared memory, if they differ.
        """
        own, settings = (grid, block, shared_mem), (0, max_steps, False)
        against = other._kernel, _launch(*(other_launch or own), settings)
        report = self._run(_launch(*own, settings), args, variables, why, against, threads)
        for side in report.data["reports"]:
            if side["evidence"] == "bounded":
                warn_of(f"the real bits on {side['chip']} are unknown: {side['basis']}")
        return report

    def _run(
        self,
        launch: _Launch,
        args: Sequence[Argument],
        variables: Mapping[str, Argument] | None,
        why: Element | None,
        against: tuple[_native.Kernel, _Launch] | None,
        threads: int | None,
    ) -> Report:
        if isinstance(args, np.ndarray | str):
            raise TypeError("args is a tuple of the kernel's arguments, such as (x,)")
        given: list[tuple[str | None, str | _Buffer, TensorMap | None]]
        given = [
            (None, _passed(value, f"p{place}"), value if isinstance(value, TensorMap) else None)
            for place, value in enumerate(args)
        ]
        given += [(name, _passed(value, name), None) for name, value in (variables or {}).items()]
        watched = None if why is None else _watched(why, args, [passed for _, passed, _ in given])
        text, data = self._kernel.run(launch, given, watched, against, threads)
        return Report(text, json.loads(data))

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


def _launch(
    grid: Sizes, block: Sizes, shared_mem: int, settings: tuple[int, int | None, bool]
) -> _Launch:
    seed, max_steps, births = settings
    limit = None if max_steps is None else _count(max_steps, "max_steps", 64)
    shape = _sizes(grid, "grid"), _sizes(block, "block"), _count(shared_mem, "shared_mem")
    return *shape, _count(seed, "seed", 64), limit, births


def _watched(
    why: Element, args: Sequence[Argument], passed: Sequence[str | _Buffer]
) -> tuple[int, list[int]]:
    """The argument's place, and how many elements into its memory the one in question lies."""
    wanted, index = why
    places = [
        place
        for place, value in enumerate(args)
        if (place == wanted if isinstance(wanted, int) else value is wanted)
    ]
    buffer = passed[places[0]] if places else ""
    if isinstance(buffer, str):
        raise Error("why names an array among the arguments, and an index in it")
    array, numbers = buffer[0], np.atleast_1d(index).tolist()
    if len(numbers) == 1 and array.ndim > 1 and 0 <= numbers[0] < array.size:
        numbers = np.unravel_index(numbers[0], array.shape)
    axes = list(zip(numbers, array.shape, array.strides, strict=False))
    if len(numbers) != array.ndim or not all(-size <= number < size for number, size, _ in axes):
        raise Error(f"there is no element {index} in an array of shape {array.shape}")
    offset = sum(operator.index(number) % size * step for number, size, step in axes)
    return places[0], [offset // array.itemsize]


def _layout(array: Array) -> tuple[str, Sequence[int]] | None:
    """An array with gaps or in another order counts as the one row of memory that it spans."""
    try:
        return type_named(array.dtype).name, array.shape if array.flags.c_contiguous else ()
    except TypeError:
        return None


def _passed(value: Any, name: str) -> str | _Buffer:
    """Text as the command takes it; or an array, whether it may be written, and what it holds."""
    if isinstance(value, TensorMap):
        return _passed(value.array, name)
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
    return array, array.flags.writeable, _layout(array)
