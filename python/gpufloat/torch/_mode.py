"""Takes each operation that PyTorch dispatches, and works it out for a chip or says why not."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch

from .._card import Card, standing_in
from .._hooks import hook
from .._ledger import Ledger, Operation
from .._native import Error
from .._types import type_named
from . import _exact
from ._calculation import Calculation, Unmodelled
from ._elementwise import ELEMENTWISE
from ._inductor import compiling_for
from ._products import PRODUCTS

_MODELS = ELEMENTWISE | PRODUCTS
_DispatchMode = hook("torch.utils._python_dispatch:TorchDispatchMode")


@contextmanager
def on(chip: str, *, strict: bool = False) -> Iterator[Ledger]:
    """Within it, products, casts and elementwise operations on CPU tensors give the chip's numbers.

    So do Triton's kernels and `torch.compile`, if Triton is installed. All else runs on the CPU,
    and the ledger says so; with `strict`, it raises `gpufloat.Error` instead.
    """
    card = Card.of(chip)
    ledger = Ledger(card.target)
    with standing_in(card), compiling_for(card, ledger, strict), _Mode(card, ledger, strict):
        yield ledger


class _Mode(_DispatchMode):  # type: ignore[misc, valid-type]
    def __init__(self, card: Card, ledger: Ledger, strict: bool) -> None:
        super().__init__()
        self._card, self._ledger, self._strict = card, ledger, strict

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        """`torch.compile` goes ahead, and we see what its code leaves to PyTorch's own kernels."""
        return True

    def __torch_dispatch__(
        self, operation: Any, types: Sequence[type], args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if any(kind is not torch.Tensor for kind in types):
            return NotImplemented  # A subclass unwraps itself, and its operations come back here.
        name = _name_of(operation)
        if _is_composite(operation):
            # Autograd has taken these apart, unless it is off, as in inference mode.
            with self:
                return operation.decompose(*args, **kwargs)
        if _exact.only_moves(operation, name, args, kwargs):
            return operation(*args, **kwargs)
        tensors = _tensors([*args, *kwargs.values()])
        if any(x.is_meta for x in tensors):
            return operation(*args, **kwargs)
        if _exact.is_on_integers(operation, name, args, [x.dtype for x in tensors]):
            result = operation(*args, **kwargs)
            if not _exact.has_floats([x.dtype for x in _tensors(result)]):
                return result
        try:
            return self._on_the_chip(operation, name, args, kwargs, tensors)
        except Unmodelled as cause:
            title, why = _title(name, tensors), str(cause)
        if self._strict:
            raise Error(f"{title} is not modelled for {self._card.target}: {why}")
        result = operation(*args, **kwargs)
        self._ledger.operations[Operation(title, "none", f"on the CPU: {why}")] += 1
        return result

    def _on_the_chip(
        self, operation: Any, name: str, args: Any, kwargs: Any, tensors: Sequence[torch.Tensor]
    ) -> torch.Tensor:
        if name not in _MODELS:
            rider = ", nor has a card's random generator" if _exact.is_random(operation) else ""
            raise Unmodelled(f"it has no model{rider}")
        if not all(x.is_cpu and x.layout == torch.strided and not x.is_neg() for x in tensors):
            raise Unmodelled("its tensors are not plain ones on the CPU")
        calculation, options = Calculation(self._card), dict(kwargs)
        out = options.pop("out", None)
        result = _MODELS[name](calculation, *args, **options)
        title = _title(name, [*tensors, result])
        if out is not None or operation._schema.is_mutable:
            target = args[0] if out is None else out
            converts = name in ELEMENTWISE and torch.can_cast(result.dtype, target.dtype)
            fits = target.shape == result.shape or out is not None
            if not fits or not (converts or target.dtype == result.dtype):
                raise Unmodelled("the result does not fit its place")
            values = calculation.cast(result, target.dtype)
            result = target if target.shape == values.shape else target.resize_(values.shape)
            result.copy_(values)
        self._ledger.operations[Operation(title, calculation.evidence, calculation.how)] += 1
        return result


@cache
def _name_of(operation: Any) -> str:
    """The same for its forms that work in place. Those from outside ATen keep their namespace."""
    name: str = operation.overloadpacket.__name__.removesuffix("_")
    return name if operation.namespace == "aten" else f"{operation.namespace}.{name}"


@cache
def _is_composite(operation: Any) -> bool:
    """Whether its one kernel, for every device, calls other operations."""
    name, has = operation.name(), hook("torch._C:_dispatch_has_kernel_for_dispatch_key")
    is_known = hook("torch._C:_dispatch_has_kernel")(name)
    return bool(is_known and has(name, "CompositeImplicitAutograd") and not has(name, "CPU"))


def _tensors(values: object) -> list[torch.Tensor]:
    if isinstance(values, list | tuple):
        return [tensor for value in values for tensor in _tensors(value)]
    return [values] if isinstance(values, torch.Tensor) else []


def _title(name: str, tensors: Sequence[torch.Tensor]) -> str:
    types = dict.fromkeys(_type_name(x.dtype) for x in tensors)
    return f"{name}({', '.join(types)})"


@cache
def _type_name(dtype: torch.dtype) -> str:
    try:
        return type_named(dtype).name
    except TypeError:
        return str(dtype).removeprefix("torch.")
