"""Has `torch.compile` write Triton kernels for CPU tensors, as nearly as can be a card's."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

import torch

from .._card import Card
from .._hooks import MissingHook, hook, replaced
from .._ledger import Ledger
from .._native import VERSION, Error

_HEURISTICS = "torch._inductor.runtime.triton_heuristics"
_LOWERING = "torch._inductor.lowering"


@contextmanager
def compiling_for(card: Card, ledger: Ledger, strict: bool) -> Iterator[None]:
    """Without Triton or one of the hooks, only `torch.compile` is refused."""
    with ExitStack() as stack:
        try:
            from ..triton._driver import Driver

            stack.enter_context(Driver(card, ledger, strict=strict).active())
            _steer_inductor(card, stack)
        except (ModuleNotFoundError, MissingHook) as error:
            cause = str(error)

            def refuse(*_: object, **__: object) -> NoReturn:
                raise Error(f"torch.compile cannot compile for {card.target}: {cause}")

            stack.enter_context(replaced("torch:_TorchCompileInductorWrapper.__call__", refuse))
        # No guard knows the chip, so code that was compiled for another must be forgotten.
        torch.compiler.reset()
        stack.callback(torch.compiler.reset)
        yield


def _steer_inductor(card: Card, stack: ExitStack) -> None:
    properties = hook("torch._inductor.runtime.hints:DeviceProperties")(
        type=card.backend,
        index=None,
        multi_processor_count=card.multiprocessors,
        cc=card.architecture,
        major=card.capability[0],
        regs_per_multiprocessor=65536,
        max_threads_per_multi_processor=2048,
        max_threads_per_block=1024,
        warp_size=card.warp_size,
    )
    replacements = {
        "torch.compiler.config:cache_key_tag": f"gpufloat {VERSION} for {card.target}",
        "torch._inductor.config:cpu_backend": "triton",
        # Other processes would lack all of this.
        "torch._inductor.config:compile_threads": 1,
        # These need a card, to launch on or to time.
        "torch._inductor.config:use_static_cuda_launcher": False,
        "torch._inductor.config:dynamic_scale_rblock": False,
        "torch._inductor.config:bundle_triton_into_fx_graph_cache": False,
        f"{_HEURISTICS}:unique_configs": lambda configs: configs[:1],
        "torch._inductor.runtime.hints:DeviceProperties.create": lambda device: properties,
        "torch._inductor.runtime.triton_helpers:set_driver_to_cpu": lambda: None,
        "torch._inductor.runtime.triton_helpers:set_driver_to_gpu": lambda: None,
        # Only so does Dynamo trace a launch of the user's own kernel.
        "torch.utils._triton:has_triton": lambda **_: True,
        f"{_LOWERING}:div_prim": _dividing_as_on_a_card(hook(f"{_LOWERING}:div_prim")),
    }
    if hasattr(hook(f"{_HEURISTICS}:"), "_resolve_load_device"):  # It would ask CUDA's driver.
        replacements[f"{_HEURISTICS}:_resolve_load_device"] = lambda device, kind: None
    hook("torch._inductor.compile_fx:")  # Or it would be imported later, and keep our replacements.
    for path, value in replacements.items():
        is_setting = path.partition(":")[0].endswith("config")
        stack.enter_context(_setting(path, value) if is_setting else replaced(path, value))


def _setting(path: str, value: object) -> Any:
    hook(path)
    module, _, name = path.partition(":")
    return hook(f"{module}:").patch(name, value)


def _dividing_as_on_a_card(divide: Any) -> Any:
    """Inductor multiplies by a constant's reciprocal, except on the CPU."""
    constant_in, multiply = hook(f"{_LOWERING}:get_constant_value"), hook(f"{_LOWERING}:mul")

    def divided(a: Any, b: Any) -> Any:
        divisor = constant_in(b) if a.get_dtype().is_floating_point else None
        if divisor is None:
            return divide(a, b)
        value = divisor.value
        return multiply(a, 1 / value if value else math.copysign(math.inf, value))

    return divided
