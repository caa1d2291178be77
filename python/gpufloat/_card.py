"""What programs ask of a card beside its arithmetic, and CPU tensors in the place of its own."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import torch

from ._hooks import replaced
from ._native import Error, Program

# The multiprocessors of a target's best-known card, and the KiB of shared memory for a block.
_SIZES = {
    "sm_70": (80, 96),  # V100
    "sm_75": (40, 64),  # T4
    "sm_80": (108, 163),  # A100
    "sm_86": (82, 99),  # RTX 3090
    "sm_87": (16, 163),  # Orin
    "sm_89": (128, 99),  # RTX 4090
    "sm_90": (132, 227),  # H100 SXM
    "sm_100": (148, 227),  # B200
    "sm_103": (148, 227),  # B300
    "sm_110": (20, 227),  # Thor
    "sm_120": (170, 99),  # RTX 5090
    "sm_121": (48, 99),  # GB10
    "gfx90a": (104, 64),  # MI250
    "gfx942": (304, 64),  # MI300X
    "gfx950": (256, 160),  # MI355X
}
_OTHER_SIZES = {"cuda": (32, 48), "hip": (48, 64)}


@dataclass(frozen=True)
class Card:
    name: str
    """As the user gave it, since a product may lack what its target has."""
    target: str
    backend: str
    """`cuda` or `hip`."""
    architecture: int | str
    """As Triton spells it: 90, or `gfx942`."""
    capability: tuple[int, int]
    warp_size: int
    multiprocessors: int
    shared_bytes: int

    @classmethod
    def of(cls, chip: str) -> "Card":
        target = Program.target(chip)
        architecture: int | str
        if target.startswith("sm_"):
            backend, architecture = "cuda", int(target[3:].rstrip("af"))
            capability, key = divmod(architecture, 10), f"sm_{architecture}"
        elif target.startswith("gfx"):
            backend, architecture = "hip", target
            capability, key = (int(target[3:-2]), int(target[-2], 16)), target
        else:
            raise Error(f"{target} is no GPU")
        warp_size = 64 if backend == "hip" and capability[0] < 10 else 32
        count, kib = _SIZES.get(key, _OTHER_SIZES[backend])
        return cls(chip, target, backend, architecture, capability, warp_size, count, kib << 10)


def _on_cpu(device: Any) -> Any:
    is_card = isinstance(device, str | torch.device) and str(device).startswith("cuda")
    return "cpu" if is_card else device


class _CudaIsTheCpu(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(
        self, function: Callable[..., Any], _: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if function is torch.Tensor.cuda:
            return args[0]
        if function is torch.Tensor.to:
            args = [_on_cpu(argument) for argument in args]
        if "device" in kwargs:
            kwargs = {**kwargs, "device": _on_cpu(kwargs["device"])}
        return function(*args, **kwargs)


def _is_cuda(tensor: torch.Tensor) -> bool:
    """Wrappers of kernels assert it. PyTorch itself is told the truth, or it would call CUDA."""
    is_torch = sys._getframe(1).f_globals.get("__name__", "").partition(".")[0] == "torch"
    return bool(tensor.device.type == "cuda" or (tensor.is_cpu and not is_torch))


def _refusing_cuda(begin: Callable[..., None]) -> Callable[..., None]:
    """PyTorch would go on without autocast, and so in other types than a card's."""

    def checked(
        self: object,
        device_type: str,
        dtype: Any = None,
        enabled: bool = True,
        *rest: Any,
        **named: Any,
    ) -> None:
        if device_type == "cuda" and enabled:
            raise Error(
                "autocast for cuda does not reach CPU tensors: cast the model and its input"
            )
        begin(self, device_type, dtype, enabled, *rest, **named)

    return checked


@contextmanager
def standing_in(card: Card) -> Iterator[None]:
    """Lets code that names the device `cuda` run as it is, on tensors that are on the CPU."""
    properties = SimpleNamespace(
        name=card.name,
        major=card.capability[0],
        minor=card.capability[1],
        multi_processor_count=card.multiprocessors,
        warp_size=card.warp_size,
        shared_memory_per_block_optin=card.shared_bytes,
    )
    with (
        _CudaIsTheCpu(),
        replaced("torch:Tensor.is_cuda", property(_is_cuda)),
        replaced("torch:autocast.__init__", _refusing_cuda(torch.autocast.__init__)),
        replaced("torch.cuda:synchronize", lambda device=None: None),
        replaced("torch.cuda:get_device_capability", lambda device=None: card.capability),
        replaced("torch.cuda:get_device_properties", lambda device=None: properties),
    ):
        yield
