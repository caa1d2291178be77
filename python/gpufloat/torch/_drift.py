"""Where a model's layers part on two chips."""

import copy
import math
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from .._cast import cast
from .._ledger import Ledger, Operation, table
from .._tensors import array_of
from .._types import Array, raw_view
from ._mode import on


class Layer(NamedTuple):
    """One call of a module, judged by the first floating-point tensor that it gave."""

    name: str
    differing: float
    """The fraction of the elements whose bits differ."""
    largest: float
    """The largest difference between two of them."""
    relative: float
    """The norm of the differences, over that of the first chip's values."""
    unmodelled: tuple[str, ...]
    """The operations within it that ran on the CPU, for either chip."""


@dataclass(frozen=True)
class Drift:
    """It prints as a table of the layers."""

    layers: list[Layer]
    """In the order in which they finished, so each module comes after its parts."""
    outputs: tuple[Any, Any]
    """What the model gave on each chip."""
    ledgers: tuple[Ledger, Ledger]

    @property
    def first(self) -> Layer | None:
        """The first layer in which any bit differs."""
        return next((layer for layer in self.layers if layer.differing), None)

    def __repr__(self) -> str:
        rows = [
            (name, f"{differing:.2%}", f"{largest:.2g}", f"{relative:.1e}", ", ".join(unmodelled))
            for name, differing, largest, relative, unmodelled in self.layers
        ]
        chips = " and ".join(ledger.chip for ledger in self.ledgers)
        verdict = f"{chips} " + (f"part at {self.first.name}." if self.first else "agree.")
        if any(ledger.unmodelled for ledger in self.ledgers):
            verdict += " Some operations ran on the CPU, so two cards may differ in more places."
        heading = "layer", "differing", "largest", "relative", "on the CPU"
        return f"{table([heading, *rows])}\n\n{verdict}"


class _Output(NamedTuple):
    values: Array
    unmodelled: list[str]


def drift(model: torch.nn.Module, chips: tuple[str, str], /, *args: Any, **kwargs: Any) -> Drift:
    """Calls `model(*args, **kwargs)` for each of two chips, and compares what every module gives.

    Both calls start from the same arguments, buffers and random state, and neither changes those.
    """
    if isinstance(chips, str) or len(chips) != 2:
        raise TypeError('drift takes two chips, such as ("H100", "MI300X")')
    outputs, ledgers, seen = zip(*(_run(model, chip, args, kwargs) for chip in chips), strict=True)
    layers = [
        _compared(name, output, seen[1].get((name, n))) for (name, n), output in seen[0].items()
    ]
    return Drift(layers, outputs, ledgers)


def _run(
    model: torch.nn.Module, chip: str, args: Any, kwargs: Any
) -> tuple[Any, Ledger, dict[tuple[str, int], _Output]]:
    """Each output is keyed by its module's name, and by which of that module's calls it was."""
    seen: dict[tuple[str, int], _Output] = {}
    calls: Counter[str] = Counter()
    before: list[Counter[Operation]] = []

    def enter(*_: object) -> None:
        before.append(ledger.operations.copy())

    def leave(name: str, _module: object, _inputs: object, output: object) -> None:
        within = ledger.operations - before.pop()
        calls[name] += 1
        if (tensor := _first_float(output)) is not None:
            unmodelled = [it.name.partition("(")[0] for it in within if not it.is_modelled]
            seen[name, calls[name]] = _Output(array_of(tensor).copy(), unmodelled)

    with ExitStack() as stack:
        stack.enter_context(torch.no_grad())
        stack.enter_context(torch.random.fork_rng(devices=[]))
        for buffer in model.buffers():
            stack.callback(buffer.copy_, buffer.clone())
        for name, module in model.named_modules():
            stack.enter_context(module.register_forward_pre_hook(enter))
            stack.enter_context(module.register_forward_hook(partial(leave, name or "(whole)")))
        copies = {id(x): x.clone() for x in (*args, *kwargs.values()) if torch.is_tensor(x)}
        args, kwargs = copy.deepcopy((args, kwargs), copies)
        ledger = stack.enter_context(on(chip))
        return model(*args, **kwargs), ledger, seen


def _first_float(output: object) -> torch.Tensor | None:
    if isinstance(output, torch.Tensor):
        return output if output.is_floating_point() and output.numel() else None
    parts = list(output.values()) if isinstance(output, Mapping) else output
    if not isinstance(parts, list | tuple):
        return None
    return next((x for x in map(_first_float, parts) if x is not None), None)


def _compared(name: str, a: _Output, b: _Output | None) -> Layer:
    if b is None or a.values.shape != b.values.shape:
        # The model has gone another way, as when a token is routed to another expert.
        return Layer(name, 1.0, math.nan, math.nan, tuple(dict.fromkeys(a.unmodelled)))
    differs = raw_view(a.values) != raw_view(b.values)
    x, y = (it.values if it.values.itemsize == 8 else cast(it.values, "f64") for it in (a, b))
    with np.errstate(all="ignore"):
        gaps = np.abs(np.where(differs, x - y, 0))
        size = np.linalg.norm(np.where(np.isfinite(x), x, 0))
        relative = np.linalg.norm(gaps) / size if gaps.any() else 0.0
    unmodelled = tuple(dict.fromkeys(a.unmodelled + b.unmodelled))
    return Layer(name, float(differs.mean()), float(gaps.max()), float(relative), unmodelled)
