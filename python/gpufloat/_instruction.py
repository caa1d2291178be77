"""Instructions, expressions and kernels, as functions over arrays."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._chunks import chunks
from ._native import Program, Type
from ._source import Options, Source, compiled, encoded
from ._tensors import takes_tensors
from ._types import Array, dtype_of, holds, raw_dtype, raw_view, typed, vectors_of


class Instruction:
    """An instruction, an expression or an elementwise kernel on one chip, resolved once.

    Call it as a ufunc is called. It pickles, and releases the GIL while it runs.
    """

    def __init__(self, source: Source, chip: str, **options: Unpack[Options]) -> None:
        self._source, self._chip, self._options = source, Program.target(chip), options
        self._program = program = compiled(source, chip, options)
        # Only what has one result and no vectors can take the short way.
        is_simple = len(program.results) == 1 and not any(n for *_, n in program.operands)
        self._dtypes = [dtype_of(kind) for _, kind, _ in program.operands] if is_simple else []
        self._dtype = dtype_of(program.results[0])

    @property
    def source(self) -> Source:
        """What it was made from."""
        return self._source

    @property
    def chip(self) -> str:
        """The target's name, such as `sm_90a`."""
        return self._chip

    @property
    def options(self) -> Options:
        """The options that it was given."""
        return self._options.copy()

    @property
    def operands(self) -> dict[str, str]:
        """The name and type of each operand, in order. A vector's type is as in `f16[16]`."""
        return {
            name: f"{kind.name}[{length}]" if length else kind.name
            for name, kind, length in self._program.operands
        }

    @property
    def results(self) -> tuple[str, ...]:
        """The type of each result. Nearly every instruction has one."""
        return tuple(kind.name for kind in self._program.results)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the first result."""
        return self._dtype

    @property
    def evidence(self) -> str:
        """How well the model is known to match the chip, from `exhaustive` down to `bounded`."""
        return self._program.evidence

    @property
    def compiler(self) -> str | None:
        """The name and version of the compiler that it went through, if any did."""
        return self._program.compiler

    @property
    def listing(self) -> list[str]:
        """The chip's own instructions that it is made of."""
        return self._program.listing

    @property
    def notes(self) -> list[str]:
        """What would surprise a reader of its results, a sentence each."""
        return self._program.notes

    @takes_tensors
    def __call__(
        self,
        /,
        *operands: ArrayLike,
        out: ArrayLike | tuple[ArrayLike, ...] | None = None,
        threads: int | None = None,
        **named: ArrayLike,
    ) -> Any:
        """The result for each element of the broadcast operands, or a tuple if there are several.

        An array has its operand's own dtype, or holds raw bits as unsigned integers of the same
        size. Python's numbers, and text such as `"0.1"` or `"0x3c00"`, are rounded once. The
        vectors of a matrix or dot instruction lie along the last axis.
        """
        if out is None and not named and (result := self._on_plain(operands, threads)) is not None:
            return result
        vectors, kinds = self._inputs(operands, named), self._program.results
        inputs = [bits[..., k] for bits in vectors for k in range(bits.shape[-1])]
        given = out if isinstance(out, tuple) else () if out is None else (out,)
        outputs = [None] * len(kinds) if out is None else self._outputs(given, kinds)
        dtypes = [array.dtype.newbyteorder("=") for array in inputs] + list(map(raw_dtype, kinds))
        with chunks(inputs, outputs, dtypes) as runs:
            for run in runs:
                columns = [column.view(np.uint8) for column in run]
                self._program.map(columns[: len(inputs)], columns[len(inputs) :], threads)
            results = given or tuple(map(typed, runs.operands[len(inputs) :], kinds))
        return results[0] if len(results) == 1 else results

    def _on_plain(self, operands: Sequence[Any], threads: int | None) -> Array | None:
        """The short way, for contiguous arrays of one shape and of the operands' own dtypes."""
        if not operands or len(operands) != len(self._dtypes):
            return None
        for x, dtype in zip(operands, self._dtypes, strict=False):
            if type(x) is not np.ndarray or x.dtype is not dtype or not x.ndim:
                return None
        result = np.empty(operands[0].shape, self._dtype)
        return result if self._program.fill(operands, result, threads) else None

    def _inputs(self, operands: Sequence[ArrayLike], named: Mapping[str, ArrayLike]) -> list[Array]:
        """The bits of each operand, with a last axis of its length, or of 1 if it is no vector."""
        declared, title = self._program.operands, f"`{self._program.name}`"
        names = [name for name, *_ in declared]
        values = dict(zip(names, operands, strict=False))
        for name, value in named.items():
            # A kernel's operand also answers to the name that its parameter has.
            place = None if isinstance(self._source, str) else self._program.place_of_operand(name)
            values[name if place is None else names[place]] = value
        if values.keys() != set(names) or len(operands) + len(named) != len(names):
            wanted = ", ".join(f"{name}: {kind}" for name, kind in self.operands.items())
            given = f"{len(operands)} in order" + "".join(f", {name}=" for name in named)
            raise TypeError(f"{title} takes ({wanted}), but was given {given}")
        return [
            vectors_of(values[name], kind, length, f"operand {name} of {title}")
            for name, kind, length in declared
        ]

    def _outputs(self, given: Sequence[object], kinds: Sequence[Type]) -> list[Array | None]:
        arrays = [array for array in given if isinstance(array, np.ndarray)]
        if not len(arrays) == len(given) == len(kinds) or not all(map(holds, arrays, kinds)):
            wanted = " and one of ".join(dtype_of(kind).name for kind in kinds)
            raise TypeError(f"`{self._program.name}` needs an array of {wanted} as out")
        return list(map(raw_view, arrays))

    def _key(self) -> tuple[object, ...]:
        return self._source, self._chip, encoded(self._options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instruction) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._options), (self._source, self._chip)

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        return f"Instruction({self._source!r}, {self._chip!r}{options})"
